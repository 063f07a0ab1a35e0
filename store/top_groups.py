"""One pass over a selection of posts: its largest groups, counted exactly, and a sample of texts.

A sample of blocks would not do for the groups, since a thread's posts lie together in a few.
"""

from collections.abc import Iterator, Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from msgspec import Struct

from .columns import flat, keys_of
from .redis.blocks import Blocks, unpack
from .redis.topics import ALL_POSTS
from .search import Filter, Selection
from .store import Store

# Only values that occur among this many evenly spread posts are counted. A large group is
# all but sure to, and a table of a million authors would take longer than all the rest.
CANDIDATES = 50_000


class Tally(Struct):
    """The posts that share a value."""

    value: str | int
    size: int
    negative: int
    first: bytes  # the key of the earliest


class TopGroups(Struct):
    total: int
    # Folded texts, chosen at random, each with the number that its near copies share.
    texts: list[tuple[int, str]]
    groups: dict[str, list[Tally]]


def top_groups(store: Store, where: Selection, texts: int, groups: Mapping[str, int]) -> TopGroups:
    """`groups` says how many of the largest are wanted for each column, such as "author"."""
    total, tables, sampled = 0, [], []
    # Keys are hashes, so the lowest are a fair sample.
    lowest, limit = np.empty(0, np.uint64), np.iinfo(np.uint64).max
    for table in _tables(store, where, ["key", "label", "copy", "searchable", *groups]):
        total += len(table)
        tables += [table.drop_columns("searchable")] if groups else []
        keys = table["key"].to_numpy()
        if len(low := np.flatnonzero(keys <= limit)):
            sampled.append(table.select(["key", "copy", "searchable"]).take(low))
            lowest = np.sort(np.append(lowest, keys[low]))[:texts]
            limit = lowest[-1] if len(lowest) == texts else limit
    if not total:
        return TopGroups(0, [], {column: [] for column in groups})
    sample = pa.concat_tables(sampled).sort_by("key")[:texts]
    pairs = zip(sample["copy"].to_pylist(), sample["searchable"].to_pylist(), strict=True)
    largest = {name: _largest(pa.concat_tables(tables), name, n) for name, n in groups.items()}
    return TopGroups(total, list(pairs), largest)


def _tables(store: Store, where: Selection, columns: list[str]) -> Iterator[pa.Table]:
    keep, blocks = Filter(where, store.topics), Blocks(store)
    by_time_alone = where == Selection(where.start, where.end, ALL_POSTS)
    for block in filter(keep.may_take, blocks.between(where.start, where.end)):
        if not (data := blocks.data(block)):
            continue
        if by_time_alone and where.start <= block.first and block.last < where.end:
            yield unpack(data, columns)
        elif len(rows := keep.rows(data)[0]):
            yield unpack(data, columns).take(rows)


def _largest(table: pa.Table, column: str, wanted: int) -> list[Tally]:
    values = table[column].combine_chunks()
    candidates = pc.unique(values[:: -(-len(values) // CANDIDATES)])
    if pa.types.is_string(values.type):
        candidates = candidates.filter(pc.not_equal(candidates, ""))
    codes = pc.index_in(values, candidates).fill_null(len(candidates)).to_numpy()
    sizes = np.bincount(codes, minlength=len(candidates))[: len(candidates)]
    negative = flat(table, "label") == 0
    tallies = []
    for code in np.argsort(-sizes, kind="stable")[:wanted].tolist():
        rows = np.flatnonzero(codes == code)
        (first,) = keys_of(table.slice(rows[0], 1))
        tallies.append(Tally(candidates[code].as_py(), len(rows), int(negative[rows].sum()), first))
    return tallies
