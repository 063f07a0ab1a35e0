"""A stored post's sentiment by either measure: its mood, or toward one of its series.

The "toward" column holds an ENTRY for each of a post's series, in the order of "series".
"""

from copy import deepcopy
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ..core.post import LABELS
from ..core.scored import UNSCORED, labels_of
from ..core.settings.topics import Measure
from .arrays import flat, nested, pairs

# A probability of 1, as entries and rollups keep it.
CERTAIN = 10_000
# Eight bytes, stored as one number. "correction" is 0, or 1 more than an index into LABELS.
ENTRY = np.dtype([("scores", "<u2", len(LABELS)), ("source", "u1"), ("correction", "u1")])
# Where an entry's probabilities come from. Only the last has scores. A post that release 0.1
# stored has no entries, which read as zeros.
LEGACY, MOOD, OWN = range(3)

MOOD_COLUMNS = ("label", "corrected", "probabilities")
TOWARD_COLUMNS = (*MOOD_COLUMNS, "series", "toward")

Probabilities = NDArray[np.float32]


class Sentiments(NamedTuple):
    """A row for each post, or for each pair of post and series."""

    # The model's, and NaN where it gave none.
    probabilities: Probabilities
    # With corrections. An index into LABELS, or UNSCORED.
    labels: NDArray[np.int8]
    corrected: NDArray[np.bool_]
    # Counted by release 0.1, whose rollups held only labels.
    legacy: NDArray[np.bool_]

    def take(self, rows: NDArray[np.intp] | NDArray[np.bool_]) -> "Sentiments":
        probabilities, labels, corrected, legacy = self
        return Sentiments(probabilities[rows], labels[rows], corrected[rows], legacy[rows])

    @property
    def modelled(self) -> Probabilities:
        """What each post adds to the shares, had nobody corrected it."""
        return self._certain(self.legacy)

    @property
    def counted(self) -> Probabilities:
        """What each post adds to the shares."""
        return self._certain(self.legacy | self.corrected)

    def _certain(self, certain: NDArray[np.bool_]) -> Probabilities:
        shares = np.nan_to_num(self.probabilities)
        shares[certain] = self.labels[certain, None] == np.arange(len(LABELS))
        return shares


class TopicMeasure(NamedTuple):
    """How one topic reads its posts."""

    series: int
    measure: Measure

    @property
    def columns(self) -> tuple[str, ...]:
        return MOOD_COLUMNS if self.measure == "mood" else TOWARD_COLUMNS

    def read(self, table: pa.Table) -> Sentiments:
        """The sentiment of each of the table's posts, which must all be in the series."""
        if "toward" not in table.column_names:
            return mood_of(table)
        return by_pair(table)[self.measure].take(flat(table, "series") == self.series)


def mood_of(table: pa.Table) -> Sentiments:
    probabilities = flat(table, "probabilities").reshape(-1, len(LABELS))
    legacy = np.zeros(len(table), bool)
    return Sentiments(probabilities, flat(table, "label"), flat(table, "corrected"), legacy)


def by_pair(table: pa.Table) -> dict[Measure, Sentiments]:
    """Both measures, for each of `pairs(table)`.

    A correction of mood also holds toward each series that the model gave the mood's label.
    """
    entries = entries_of(table)
    mood = mood_of(table).take(pairs(table)[0])._replace(legacy=entries["source"] == LEGACY)
    probabilities, labels, corrected, _ = deepcopy(mood)

    own = np.flatnonzero(entries["source"] == OWN)
    probabilities[own] = entries["scores"][own] / np.float32(CERTAIN)
    own_labels = labels_of(probabilities[own])
    differs = own_labels != labels_of(mood.probabilities[own])
    labels[own[differs]], corrected[own[differs]] = own_labels[differs], False

    given = entries["correction"] > 0
    labels[given], corrected[given] = entries["correction"][given] - 1, True
    return {"toward": Sentiments(probabilities, labels, corrected, mood.legacy), "mood": mood}


def entries_of(table: pa.Table) -> NDArray[np.void]:
    """A copy of the ENTRY of each of `pairs(table)`."""
    if not table["toward"].null_count:
        return flat(table, "toward").view(ENTRY).copy()
    rows = pairs(table)[0]
    numbers = np.zeros(len(rows), np.uint64)
    numbers[table["toward"].is_valid().to_numpy()[rows]] = flat(table, "toward")
    return numbers.view(ENTRY)


def new_entries(toward: Probabilities, mood: Probabilities) -> NDArray[np.void]:
    entries = np.zeros(len(toward), ENTRY)
    own = (toward != mood).any(axis=1) & (labels_of(toward) != UNSCORED)
    entries["source"] = np.where(own, OWN, MOOD)
    entries["scores"][own] = np.rint(toward[own] * CERTAIN)
    return entries


def toward_column(table: pa.Table, entries: NDArray[np.void]) -> pa.Array:
    """The "toward" column, from an entry for each of `pairs(table)`."""
    return nested(pairs(table)[0], entries.view(np.uint64), len(table))
