"""Adds posts to the rollups: counts by series, time, platform, language and class.

A hash covers CHUNK buckets of one step, with a field for each series. A commit appends rows to
it, which commit.lua sums now and then, and a reader sums the rest.

Posts are grouped by one number that packs all that they must share. With one facet, and by the
minute, a cell is minute * 4 + class:

    post  second  class     series  cell
    a     10      negative  0, 1    0
    b     50      negative  0       0
    c     70      positive  0, 1    6

The distinct cells 0 and 6 are numbered 0 and 1. A group is series << HALF | that number, so there
are four: (0, 0) with two posts, and (0, 1), (1, 0) and (1, 1) with one each. Each gives one ROW.
"""

from collections import defaultdict
from typing import Any

import msgspec
import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from xxhash import xxh32_intdigest

from ...core.durations import DAY
from ...core.post import CLASSES
from ..columns import HALF, LOW_HALF, flat, pairs
from .distinct_counts import FOLDED_BIT, STEPS
from .transaction import Transaction

CHUNK = 64
MEASURES = ("posts", "authors", "folded", "negativity")
# A facet is a platform and a language. The classes are the labels, then unscored.
ROW = np.dtype([("bucket", "u1"), ("class", "u1"), ("facet", "<u4"), ("counts", "<i4", 4)])
# What commit.lua puts before the rows.
HEADER_BYTES = 4


def add_rollups(transaction: Transaction, table: pa.Table, sign: int = 1) -> None:
    """Counts the table's posts in each of their series, or with a sign of -1 takes them out."""
    rows, series = pairs(table)
    if not len(rows):
        return
    facets, facet_of = _facets(transaction, table)
    # The remainder puts the unscored, whose label is -1, last.
    kinds = facet_of * len(CLASSES) + flat(table, "label") % len(CLASSES)
    width, times, firsts = len(CLASSES) * len(facets), flat(table, "time"), flat(table, "firsts")
    percent_negative = np.nan_to_num(100 * flat(table, "probabilities")[::3]).round()[rows]
    for bit, step in enumerate(STEPS):
        buckets = (times // step).astype(np.int64)
        cells, cell_of = np.unique(buckets * width + kinds, return_inverse=True)
        groups, group_of = np.unique(
            series.astype(np.int64) << HALF | cell_of[rows], return_inverse=True
        )
        bucket, kind = np.divmod(cells[groups & LOW_HALF], width)
        sums = np.empty(len(groups), ROW)
        facet, sums["class"] = np.divmod(kind, len(CLASSES))
        sums["bucket"], sums["facet"] = bucket % CHUNK, facets[facet]
        folded = firsts >> FOLDED_BIT & 1
        if step < DAY:
            # Posts with no time of day would make a spike at midnight.
            folded &= ~flat(table, "date_only")[rows]
        # Only alerts use this, by the minute. A day's sum could overflow.
        negativity = folded * percent_negative * (bit == 0)
        for measure, weights in enumerate([None, firsts >> bit & 1, folded, negativity]):
            sums["counts"][:, measure] = sign * np.bincount(group_of, weights)
        _append(transaction, step, groups >> HALF, bucket // CHUNK, sums.tobytes())


def _facets(
    transaction: Transaction, table: pa.Table
) -> tuple[NDArray[np.uint32], NDArray[np.intp]]:
    """The table's distinct facets, and which of them each post has."""
    platforms = table["platform"].combine_chunks().dictionary_encode()
    languages = table["language"].combine_chunks().dictionary_encode()
    width = len(languages.dictionary)
    both = platforms.indices.to_numpy().astype(np.int64) * width + languages.indices.to_numpy()
    distinct, facet_of = np.unique(both, return_inverse=True)
    names = [
        msgspec.json.encode([str(platforms.dictionary[on]), str(languages.dictionary[spoken])])
        for on, spoken in zip(*np.divmod(distinct, width), strict=True)
    ]
    codes = list(map(xxh32_intdigest, names))
    transaction.put("facets", dict(zip(codes, names, strict=True)))
    return np.array(codes, np.uint32), facet_of


def _append(
    transaction: Transaction, step: int, series: NDArray[Any], chunks: NDArray[Any], rows: bytes
) -> None:
    """Appends rows, which are in order of series and time, to the hashes of their chunks."""
    starts = np.flatnonzero(np.append(True, (np.diff(series) != 0) | (np.diff(chunks) != 0)))
    bounds = [*(starts * ROW.itemsize).tolist(), len(rows)]
    by_chunk: defaultdict[int, dict[int, bytes]] = defaultdict(dict)
    for chunk, number, start, end in zip(
        chunks[starts].tolist(), series[starts].tolist(), bounds[:-1], bounds[1:], strict=True
    ):
        by_chunk[chunk][number] = rows[start:end]
    for chunk, values in by_chunk.items():
        transaction.update("add", f"rollups:{step}:{chunk}", values)
        transaction.call("ZADD", f"rollups:{step}", chunk, chunk)
