"""Adds up stored rollup rows. Each figure is worked out when it is first asked for."""

import math
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ...core.post import EMOTIONS, GENRES
from ..toward import CERTAIN
from . import rollup_rows as layout
from .rollup_rows import Numbers

Counts = NDArray[np.int64]
Floats = NDArray[np.float64]


class RollupSums:
    """Arrays of one shape, such as [topic, bucket]. Some have a further axis, which they name."""

    def __init__(
        self, rows: Numbers, places: Numbers, measures: Numbers, shape: tuple[int, ...]
    ) -> None:
        """Each row comes with its place in the flattened shape, and an index into MEASURES."""
        self._rows, self._places, self._shape = rows, places, shape
        self._by_measure = np.arange(len(rows)), measures
        self._states = layout.states_of(rows, measures)
        self._scored = self._states != layout.UNSCORED

    @cached_property
    def volume(self) -> Counts:
        return self._add(self._rows["posts"])

    @cached_property
    def posts(self) -> Counts:
        """By label: negative, neutral, positive and unscored."""
        labels = self._with_neutral(self._rows["labels"][self._by_measure], 1)
        return np.concatenate([labels, (self.volume - self._scored_posts)[..., None]], axis=-1)

    @cached_property
    def sums(self) -> Floats:
        """The probabilities of negative, neutral and positive. A corrected post is certain."""
        labels, sums = (self._rows[name][self._by_measure] for name in ("labels", "sums"))
        corrected = (self._states == layout.CORRECTED)[:, None]
        counted = np.where(corrected, CERTAIN * labels.astype(np.int64), sums)
        return self._with_neutral(counted, CERTAIN) / CERTAIN

    @cached_property
    def modelled(self) -> Floats:
        """The same sums, had nobody corrected a post."""
        if not (self._states == layout.CORRECTED).any():
            return self.sums
        return self._with_neutral(self._rows["sums"][self._by_measure], CERTAIN) / CERTAIN

    @cached_property
    def authors(self) -> Counts:
        return self._add(self._rows["authors"])

    @cached_property
    def folded(self) -> Counts:
        """Scored and unscored. An author, or a set of near copies, counts once in ten minutes."""
        return self._add_apart(self._rows["folded"], ~self._scored, 2)

    @cached_property
    def negativity(self) -> Floats:
        """The probability of being negative, summed over the folded posts."""
        return self._add(self._rows["negativity"][self._by_measure]) / CERTAIN

    @cached_property
    def legacy(self) -> Counts:
        """Posts that release 0.1 scored, which count by their label of mood."""
        return self._add(self._rows["posts"] * (self._states == layout.LEGACY))

    @cached_property
    def emotions(self) -> Counts:
        """By each of EMOTIONS."""
        return np.stack([self._add(self._rows["emotions"][:, i]) for i in range(len(EMOTIONS))], -1)

    @cached_property
    def genres(self) -> Counts:
        """By each of GENRES."""
        known = layout.genres_of(self._rows) + 1
        return self._add_apart(self._rows["posts"], known, len(GENRES) + 1)[..., 1:]

    @cached_property
    def _scored_posts(self) -> Counts:
        return self._add(self._rows["posts"] * self._scored)

    def _with_neutral(self, poles: Numbers, unit: int) -> Counts:
        negative, positive = map(self._add, poles.T)
        # Rounding can leave a hair less than nothing.
        neutral = np.maximum(unit * self._scored_posts - negative - positive, 0)
        return np.stack([negative, neutral, positive], axis=-1)

    def _add(self, values: Numbers) -> Counts:
        sums = np.bincount(self._places, values, math.prod(self._shape))
        return sums.astype(np.int64).reshape(self._shape)

    def _add_apart(self, values: Numbers, groups: Numbers, size: int) -> Counts:
        sums = np.bincount(self._places * size + groups, values, math.prod(self._shape) * size)
        return sums.astype(np.int64).reshape(*self._shape, size)
