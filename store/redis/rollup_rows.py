"""How rollups are laid out: counts and sums by series, time, platform, language and genre.

A hash covers CHUNK buckets of one step, with a field for each series. Its value is a run of ROWs.
A commit appends rows, commit.lua sums those of one cell now and then, and a reader sums the rest.

Things are grouped by one number that packs all that they must share. With one facet and one kind,
and by the minute, a cell is just the minute:

    post  second  series  cell
    a     10      0, 1    0
    b     50      0       0
    c     190     0, 1    3

The distinct cells 0 and 3 are numbered 0 and 1. A group is series << HALF | that number, so there
are four: (0, 0) with two posts, and (0, 1), (1, 0) and (1, 1) with one each. Each gives one ROW.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...core.post import EMOTIONS
from ...core.settings.topics import MEASURES
from ..arrays import HALF, LOW_HALF

CHUNK = 64
# What commit.lua puts before the rows.
HEADER_BYTES = 4

# A facet is a platform and a language. For a kind, see `kinds`.
_CELL = [("bucket", "u1"), ("kind", "u1"), ("facet", "<u4")]
# Labels and sums are the negative and the positive of each of MEASURES. Neutral is the rest.
_POLES = (len(MEASURES), 2)
ROW = np.dtype(
    [
        *_CELL,
        *((name, "<i2") for name in ("posts", "authors", "folded")),
        ("labels", "<i2", _POLES),
        ("emotions", "<i2", len(EMOTIONS)),
        # The model's probabilities, out of CERTAIN.
        ("sums", "<i4", _POLES),
        # For alerts: P(negative) of the folded posts, in which a corrected one is certain.
        ("negativity", "<i4", len(MEASURES)),
    ]
)
# The same bytes, as plain runs of numbers.
_COUNTS, _SUMS = 12, 6
_FLAT_ROW = np.dtype([*_CELL, ("counts", "<i2", _COUNTS), ("sums", "<i4", _SUMS)])
# Counts are narrow to save memory, so a cell with more than this takes several rows.
MOST_A_ROW = 30_000

# How a cell's posts got their labels, by one measure. The middle two count as certain.
MODELLED, CORRECTED, LEGACY, UNSCORED = range(4)
_BITS = 2
_KINDS = 1 << _BITS * (1 + len(MEASURES))

Numbers = NDArray[Any]


def kinds(genres: Numbers, states: Sequence[Numbers]) -> Numbers:
    """Packs two bits each: 1 more than the genre's index, then the state by each of MEASURES."""
    packed = genres.astype(np.int64) + 1
    for place, state in enumerate(states, 1):
        packed |= state << _BITS * place
    return packed


def genres_of(rows: Numbers) -> Numbers:
    return np.asarray(rows["kind"] % (1 << _BITS), np.int8) - 1


def states_of(rows: Numbers, measures: Numbers) -> Numbers:
    """`measures` holds an index into MEASURES for each row."""
    return np.asarray((rows["kind"] >> _BITS * (measures + 1)) % (1 << _BITS))


def index_key(step: int) -> str:
    """The sorted set of a step's chunks."""
    return f"rollups:{step}s"


def chunk_key(step: int, chunk: int) -> str:
    return f"{index_key(step)}:{chunk}"


def summed_rows(
    series: Numbers, buckets: Numbers, kind: Numbers, facet: Numbers, values: Sequence[Numbers]
) -> dict[int, dict[int, bytes]]:
    """Adds things up into rows, by chunk and series. `values` has each of a ROW's numbers."""
    facets, facet_of = np.unique(facet, return_inverse=True)
    width = _KINDS * len(facets)
    cells, cell_of = np.unique(buckets * width + facet_of * _KINDS + kind, return_inverse=True)
    groups, group_of = np.unique(series.astype(np.int64) << HALF | cell_of, return_inverse=True)
    sums = np.array([np.bincount(group_of, weights) for weights in values], np.int64).T
    groups, sums = _in_parts(groups, sums)

    rows = np.empty(len(groups), _FLAT_ROW)
    bucket, rest = np.divmod(cells[groups & LOW_HALF], width)
    chunks, rows["bucket"] = np.divmod(bucket, CHUNK)
    rows["facet"], rows["kind"] = facets[rest // _KINDS], rest % _KINDS
    rows["counts"], rows["sums"] = sums[:, :_COUNTS], sums[:, _COUNTS:]
    return _by_chunk(groups >> HALF, chunks, rows.tobytes())


def _in_parts(groups: Numbers, sums: Numbers) -> tuple[Numbers, Numbers]:
    """Cuts each row that is too large into equal parts."""
    parts = np.maximum(-(-abs(sums[:, :_COUNTS]).max(axis=1) // MOST_A_ROW), 1)
    if parts.max() == 1:
        return groups, sums
    whole = np.repeat(np.arange(len(parts)), parts)
    before = (np.arange(len(whole)) - whole.searchsorted(whole))[:, None]
    sums, parts = sums[whole], parts[whole, None]
    return groups[whole], sums * (before + 1) // parts - sums * before // parts


def _by_chunk(series: Numbers, chunks: Numbers, rows: bytes) -> dict[int, dict[int, bytes]]:
    """Cuts up rows that are in order of series and time."""
    starts = np.flatnonzero(np.append(True, (np.diff(series) != 0) | (np.diff(chunks) != 0)))
    bounds = [*(starts * ROW.itemsize).tolist(), len(rows)]
    by_chunk: defaultdict[int, dict[int, bytes]] = defaultdict(dict)
    for chunk, number, start, end in zip(
        chunks[starts].tolist(), series[starts].tolist(), bounds[:-1], bounds[1:], strict=True
    ):
        by_chunk[chunk][number] = rows[start:end]
    return by_chunk
