"""A topic's counts and sentiment in the reader's buckets. series_loading.py reads them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ..core.settings.topics import Measure
from .buckets import Times
from .checked_estimate import Adjustment
from .net_sentiment import (
    MIN_POSTS,
    MODEL_ERROR,
    Floats,
    NetSentiment,
    net_sentiment,
    total_sentiment,
    trailing_sums,
)

# A bucket's state. In the last two nothing is known, which is not the same as no posts.
STATES = ("ok", "partial", "gap", "untracked")
OK, PARTIAL, GAP, UNTRACKED = range(4)

WINDOW_POSTS, SMOOTH_WINDOW = 100, 8
# The fields that come straight from the rollups, and add up over buckets.
SUMMED = ("posts", "sums", "modelled", "folded", "legacy", "emotions", "genres")


@dataclass(frozen=True)
class TopicSeries:
    topic: str
    measure: Measure
    edges: Times  # [n + 1]
    posts: Floats  # [n, 4], by label: negative, neutral, positive, unscored
    sums: Floats  # [n, 3], of probabilities. A corrected post counts as certain
    modelled: Floats  # the same, had nobody corrected a post
    folded: Floats  # [n, 2], scored and unscored, with copies and an author's repeats counted once
    legacy: Floats  # [n]: posts that release 0.1 scored, which count by their mood
    emotions: Floats  # [n, 5]
    genres: Floats  # [n, 3]
    authors: Floats  # [n]; NaN where a bucket joins several rollups, whose authors overlap
    states: NDArray[np.int64]  # [n]
    # The same length of time just before, where it was loaded. The rolling window starts in it.
    before: "TopicSeries | None" = None
    adjustment: Adjustment | None = None

    @property
    def volume(self) -> Floats:
        return np.where(self.states < GAP, self.posts.sum(1), np.nan)

    @property
    def total(self) -> int:
        return int(self.posts.sum())

    @property
    def tracked(self) -> bool:
        return bool((self.states < GAP).any() or (self.states == GAP).all())

    @property
    def opinions(self) -> Floats:
        return self.folded[:, 0]

    @property
    def checked(self) -> int:
        """How many checked posts correct it."""
        return len(self.adjustment.times) if self.adjustment else 0

    @property
    def estimated(self) -> Floats:
        """The sums, as checks correct them."""
        return self._shifted(self.sums)

    @property
    def model_error(self) -> Floats:
        """In points, for each bucket, once checks have narrowed it."""
        own, as_mood = MODEL_ERROR[self.measure], self.legacy / np.maximum(self.sums.sum(1), 1)
        errors = own + as_mood * (MODEL_ERROR["mood"] - own)
        return self.adjustment.errors(self.edges, errors) if self.adjustment else errors

    @cached_property
    def whole(self) -> "TopicSeries":
        """The period as one bucket."""
        states = self.states
        state = OK if (states == OK).all() else PARTIAL if (states < GAP).any() else states.max()
        sums = {name: getattr(self, name).sum(0, keepdims=True) for name in SUMMED}
        # Buckets' authors overlap, so they can't be added up.
        authors = self.authors if len(states) == 1 else np.array([np.nan])
        edges, states = self.edges[[0, -1]], np.array([state])
        return replace(self, **sums, edges=edges, authors=authors, states=states, before=None)

    @cached_property
    def sentiment(self) -> NetSentiment | None:
        whole = self.whole
        return total_sentiment(whole.estimated, whole.opinions, whole.model_error[0])

    @cached_property
    def window(self) -> int:
        """How many buckets the rolling sentiment joins: few, where posts are many."""
        scored = self.posts[:, :3].sum(1)
        usual = np.median(scored[scored > 0]) if scored.any() else 1
        smooth = min(np.ceil(WINDOW_POSTS / usual), SMOOTH_WINDOW)
        # A thin topic may reach further back, to have a verdict at all.
        needed = min(np.ceil(2 * MIN_POSTS / usual), len(scored) // 2)
        return int(max(smooth, needed))

    @cached_property
    def rolling(self) -> tuple[Floats, Floats]:
        """Rolling net sentiment and its margin of chance, NaN in gaps and where posts are few."""
        parts = [self.before, self] if self.before else [self]

        def trailing(name: str, window: int = self.window) -> Floats:
            joined = np.concatenate([getattr(part, name) for part in parts])
            return trailing_sums(joined, window)[-len(self.posts) :]

        # A burst's sentiment shouldn't be drawn on through the silence after it.
        known = (self.states < GAP) & trailing("posts", -(-self.window // 3)).any(1)
        return net_sentiment(self._shifted(trailing("sums")) * known[:, None], trailing("opinions"))

    def _shifted(self, sums: Floats) -> Floats:
        return self.adjustment.shifted(self.edges, sums) if self.adjustment else sums


def runs(mask: NDArray[np.bool_]) -> list[tuple[int, int]]:
    """The start and end of each stretch of True."""
    changes = np.flatnonzero(np.diff(mask, prepend=False, append=False)).tolist()
    return list(zip(changes[::2], changes[1::2], strict=True))
