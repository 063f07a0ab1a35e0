"""The largest groups of a selection of posts, counted exactly, and a sample of its texts.

A sample of blocks would not do for the groups, since a thread's posts lie together in a few.
"""

from collections.abc import Mapping, Sequence

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from .blocks import Block, Rows
from .columns import flat, keys_of
from .posts import Hit, in_parallel
from .redis.transaction import retry_conflicts
from .search import Selection
from .store import Store
from .toward import TopicMeasure

# Values are hashes, so posts are first counted by their low bits, in a table of fixed size. The
# largest groups are in its fullest slots, and only the values in those are then counted exactly.
SLOTS = 2**22
# How many slots are looked into for each group that is wanted.
SLOTS_A_GROUP = 8
# Up to this many posts, their columns are kept in memory between the two passes.
HELD_POSTS = 2_000_000
# The numbers that stand for a column's values, 0 being no value.
NUMBERED = {"author": "author_key", "thread": "thread_key", "copy": "copy"}

Values = NDArray[np.uint64]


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
    """Goes over the groups' columns twice, and then reads the sentiment of the largest's posts."""
    read, columns = store.blocks.read, [NUMBERED[name] for name in groups]
    total, held = sum(len(hit.rows) for hit in hits), dict[str, list[Values]]()

    def values_of(hit: Hit) -> list[Values]:
        if not (values := held.get(hit.block.name)):
            table = read(hit.block, columns, hit.rows)
            values = [flat(table, column) for column in columns]
            if total <= HELD_POSTS:
                held[hit.block.name] = values
        return values

    slots = min(SLOTS, 16 << total.bit_length())
    counts = np.zeros((len(groups), slots), np.int32)
    for values in in_parallel(values_of, hits):
        for count, column in zip(counts, values, strict=True):
            np.add.at(count, _slots(column[column != 0], slots), np.int32(1))
    fullest = list(map(_fullest, counts, groups.values()))

    def candidates(hit: Hit) -> list[tuple[Rows, Values]]:
        pairs = list(zip(fullest, values_of(hit), strict=True))
        places = [np.flatnonzero(full[_slots(v, slots)] & (v != 0)) for full, v in pairs]
        return [(hit.rows[at], values[at]) for at, (_, values) in zip(places, pairs, strict=True)]

    found = list(in_parallel(candidates, hits))
    members = [
        _members([each[number] for each in found], wanted)
        for number, wanted in enumerate(groups.values())
    ]
    rows = [np.unique(np.concatenate([one.rows[n] for one in members])) for n in range(len(hits))]

    def negativity(number: int) -> NDArray[np.float32]:
        table = read(hits[number].block, measure.columns, rows[number])
        return measure.read(table).counted[:, 0]

    some = [number for number in range(len(hits)) if len(rows[number])]
    negative = dict(zip(some, in_parallel(negativity, some), strict=True))

    def tallies(name: str, largest: _Members) -> list[Tally]:
        sums, firsts = np.zeros(len(largest.sizes)), dict[int, tuple[Block, int]]()
        for number in some:
            own, ranks = largest.rows[number], largest.ranks[number]
            np.add.at(sums, ranks, negative[number][np.searchsorted(rows[number], own)])
            for rank, place in zip(*np.unique(ranks, return_index=True), strict=True):
                firsts.setdefault(int(rank), (hits[number].block, own[place]))
        result = []
        for rank, (block, row) in sorted(firsts.items()):
            first = read(block, ["key", name], np.array([row]))
            store.lookup.try_first(block)
            size, value = int(largest.sizes[rank]), first[name][0].as_py()
            result.append(Tally(value, size, float(sums[rank]), keys_of(first)[0]))
        return result

    return dict(zip(groups, map(tallies, groups, members), strict=True))


class _Members(Struct):
    """The largest groups of one column: their sizes, and for each hit its rows and their groups."""

    sizes: NDArray[np.intp]
    rows: list[Rows]
    ranks: list[NDArray[np.intp]]


def _members(candidates: list[tuple[Rows, Values]], wanted: int) -> _Members:
    values, sizes = np.unique(np.concatenate([one for _, one in candidates]), return_counts=True)
    order = np.argsort(-sizes, kind="stable")[:wanted]
    rank_of = np.full(len(values), -1)
    rank_of[order] = np.arange(len(order))
    ranks = [rank_of[np.searchsorted(values, one)] for _, one in candidates]
    rows = [rows[rank >= 0] for (rows, _), rank in zip(candidates, ranks, strict=True)]
    return _Members(sizes[order], rows, [rank[rank >= 0] for rank in ranks])


def _slots(values: Values, slots: int) -> NDArray[np.int64]:
    return values.view(np.int64) & (slots - 1)


def _fullest(counts: NDArray[np.int32], groups: int) -> NDArray[np.bool_]:
    """Which slots to look into for this many groups."""
    wanted, chosen = groups * SLOTS_A_GROUP, np.zeros(len(counts), bool)
    # As many slots as are wanted hold at least this, which rules out nearly all the others.
    least = np.sort(counts.reshape(-1, min(len(counts), 1024)).max(axis=1))[-wanted:]
    used = np.flatnonzero(counts >= max(1, least[0] if len(least) == wanted else 1))
    chosen[used[np.argsort(-counts[used], kind="stable")[:wanted]]] = True
    return chosen
