"""The largest groups of a selection of posts, counted exactly, and a sample of its texts.

A sample of blocks would not do for the groups, since a thread's posts lie together in a few.
"""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from msgspec import Struct
from numpy.typing import NDArray

from .columns import flat, keys_of
from .posts import Hit, in_parallel
from .redis.transaction import retry_conflicts
from .search import Selection
from .store import Store
from .toward import TopicMeasure

# Only values that occur among this many evenly spread posts are counted. A large group is
# all but sure to, and a table of a million authors would take longer than all the rest.
CANDIDATES = 50_000
# Up to this many posts, their columns are kept in memory between the two passes.
HELD_POSTS = 2_000_000
# The numbers that stand for a column's values, 0 being no value.
NUMBERED = {"author": "author_key", "thread": "thread_key", "copy": "copy"}


class Tally(Struct):
    """The posts that share a value."""

    value: str | int
    size: int
    # The sum of their probabilities of being negative.
    negative: float
    first: bytes  # the key of the earliest


class TopGroups(Struct):
    total: int
    # Folded texts, chosen at random, each with the number that its near copies share.
    texts: list[tuple[int, str]]
    groups: dict[str, list[Tally]]


def top_groups(store: Store, where: Selection, texts: int, groups: Mapping[str, int]) -> TopGroups:
    """`groups` says how many of the largest are wanted for each column of NUMBERED."""

    def attempt() -> TopGroups:
        if not (hits := store.posts.hits(where)):
            return TopGroups(0, [], {column: [] for column in groups})
        total = sum(len(hit.rows) for hit in hits)
        sample = store.posts.sample(hits, texts, ["copy", "searchable"])
        pairs = zip(sample["copy"].to_pylist(), sample["searchable"].to_pylist(), strict=True)
        largest = _largest(store, hits, where.measure(store.topics), groups) if groups else {}
        return TopGroups(total, list(pairs), largest)

    return retry_conflicts(attempt)


def _largest(
    store: Store, hits: Sequence[Hit], measure: TopicMeasure, groups: Mapping[str, int]
) -> dict[str, list[Tally]]:
    """Goes over the groups' columns twice: to find the candidates, and to count them."""
    read, total = store.blocks.read, sum(len(hit.rows) for hit in hits)
    columns = [*(NUMBERED[name] for name in groups), *measure.columns]
    step, held = -(-total // CANDIDATES), dict[str, pa.Table]()

    def spread(hit: Hit) -> pa.Table:
        if total > HELD_POSTS:
            return read(hit.block, columns[: len(groups)], hit.rows[::step])
        held[hit.block.name] = table = read(hit.block, columns, hit.rows)
        return table.take(np.arange(0, len(table), step))

    sample = pa.concat_tables(in_parallel(spread, hits))
    counters = {name: _Counter(flat(sample, NUMBERED[name])) for name in groups}

    def count(hit: Hit) -> list[_Counted]:
        table = (
            held.pop(hit.block.name) if total <= HELD_POSTS else read(hit.block, columns, hit.rows)
        )
        negative = measure.read(table).counted[:, 0]
        return [one.count(flat(table, NUMBERED[name]), negative) for name, one in counters.items()]

    for number, counts in enumerate(in_parallel(count, hits)):
        for counter, counted in zip(counters.values(), counts, strict=True):
            counter.add(number, counted)

    def tally(name: str, code: int) -> Tally:
        counter = counters[name]
        hit = hits[counter.first_hit[code]]
        first = read(hit.block, ["key", name], hit.rows[counter.first_row[code] :][:1])
        size, negative = int(counter.sizes[code]), float(counter.negative[code])
        return Tally(first[name][0].as_py(), size, negative, keys_of(first)[0])

    return {
        name: list(map(partial(tally, name), np.argsort(-counter.sizes, kind="stable")[:wanted]))
        for (name, wanted), counter in zip(groups.items(), counters.values(), strict=True)
    }


class _Counted(Struct):
    """The rows of one block that have a candidate: which each has, and how negative it is."""

    rows: NDArray[np.intp]
    codes: NDArray[np.intp]
    negative: NDArray[np.float32]


class _Counter:
    """Counts the values of one column that a sample of it holds."""

    # Values are hashes, so their low bits index a table that rules most of them out at a glance.
    LOW_BITS = 2**20 - 1

    def __init__(self, sample: NDArray[np.uint64]) -> None:
        self._values = np.unique(sample[sample != 0])
        self._possible = np.zeros(self.LOW_BITS + 1, bool)
        self._possible[self._values.view(np.int64) & self.LOW_BITS] = True
        self.sizes, self.negative = np.zeros(len(self._values), int), np.zeros(len(self._values))
        # Where each was first met: the number of the hit, and the place among its rows.
        self.first_hit, self.first_row = np.full((2, len(self._values)), -1)

    def count(self, values: NDArray[np.uint64], negative: NDArray[np.float32]) -> _Counted:
        rows = np.flatnonzero(self._possible[values.view(np.int64) & self.LOW_BITS])
        # A block repeats a few values many times, so each is looked for once.
        encoded = pc.dictionary_encode(values[rows])
        distinct, which = encoded.dictionary.to_numpy(), encoded.indices.to_numpy()
        codes = np.searchsorted(self._values, distinct)
        held = (self._values.take(codes, mode="clip") == distinct)[which]
        return _Counted(rows[held], codes[which[held]], negative[rows[held]])

    def add(self, hit: int, counted: _Counted) -> None:
        np.add.at(self.sizes, counted.codes, 1)
        self.negative += np.bincount(counted.codes, counted.negative, len(self.negative))
        new = np.flatnonzero(self.first_hit[counted.codes] < 0)[::-1]
        self.first_hit[counted.codes[new]] = hit
        self.first_row[counted.codes[new]] = counted.rows[new]
