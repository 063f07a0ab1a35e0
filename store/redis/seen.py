"""Seen-marks: how a post that is still in Redis is known again. lookup.py finds the sealed ones.

A mark is the post's time as a double, then each of its series as four bytes. A post at second 60
in series 0 and 3 has the mark struct.pack("<dII", 60, 0, 3).
"""

import struct

import numpy as np
import pyarrow as pa

from ..columns import flat, pairs

# The mark of a post that was deleted, so that it can't come back, and of an edit that was applied.
TOMBSTONE = b"x"
TIME_BYTES, SERIES_BYTES = 8, 4


def marks_of(table: pa.Table) -> list[bytes]:
    """The mark of each row. A row that is in no series is a tombstone."""
    rows, series = pairs(table)
    time_words = TIME_BYTES // SERIES_BYTES
    firsts = np.searchsorted(rows, np.arange(len(table) + 1))
    times = flat(table, "time").astype("<f8").view("<u4")
    words = np.insert(series.astype("<u4"), np.repeat(firsts[:-1], time_words), times).tobytes()
    bounds = (firsts * SERIES_BYTES + np.arange(len(firsts)) * TIME_BYTES).tolist()
    marks = map(words.__getitem__, map(slice, bounds, bounds[1:]))
    return [mark if len(mark) > TIME_BYTES else TOMBSTONE for mark in marks]


def marked_time(mark: bytes | None) -> float | None:
    return float(struct.unpack_from("<d", mark)[0]) if mark and mark != TOMBSTONE else None


def marked_series(mark: bytes | None) -> list[int]:
    return [series for (series,) in struct.iter_unpack("<I", (mark or b"")[TIME_BYTES:])]
