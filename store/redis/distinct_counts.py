"""Works out whether a post is its author's first, or its text's first, for a while.

That makes distinct authors and folded copies plain sums, which a rollup can hold. For each day a
hash keeps when each author last posted in each series, and when each text was last posted. It is
exact for posts in time order, and can only count too many when they are not.

One author's posts in one series, each with a text of its own, get these bits:

    time      folded  day  hour  minute  "firsts"
    10:00:05  1       1    1     1       15
    10:00:40  0       0    0     0       0
    10:01:10  0       0    0     1       1
    11:30:00  1       0    1     1       11

(The second or third is counted when folded too, if the author's ten minutes happen to end there.)
"""

from itertools import pairwise

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from ...core.durations import DAY, HOUR, MINUTE
from ..columns import HALF, LOW_HALF, flat, nested, pairs, split_bytes, with_columns
from .transaction import Transaction
from .workspace import Workspace

# Bit i says that the author is new to the bucket of STEPS[i], and the last that the post counts
# when copies are folded.
STEPS = (MINUTE, HOUR, DAY)
FOLDED_BIT = len(STEPS)
FOLD_SECONDS = 600

_LAST = np.dtype([("series", "<u4"), ("second", "<i4")])


def with_first_copies(space: Workspace, transaction: Transaction, table: pa.Table) -> pa.Table:
    """Adds the "first_copy" column, and notes each text's latest time in the transaction."""
    times, copies = _seconds(table), flat(table, "copy")
    before = _previous(space, transaction, copies, np.zeros(len(table), np.uint32), times)
    return with_columns(table, {"first_copy": _new_window(copies, times, before)})


def with_firsts(space: Workspace, transaction: Transaction, table: pa.Table) -> pa.Table:
    """Adds the "firsts" column, and notes each author's latest time in the transaction."""
    rows, series = pairs(table)
    names = zip(table["platform"].to_pylist(), table["author"].to_pylist(), strict=True)
    hashes = [xxh3_64_intdigest(f"{on}\0{name}".encode()) if name else 0 for on, name in names]
    authors, times = np.array(hashes, np.uint64)[rows], _seconds(table)[rows]
    # A post with no author is taken to have one of its own.
    named, before = authors != 0, times - DAY
    before[named] = _previous(space, transaction, authors[named], series[named], times[named])
    bits = [times // step != before // step for step in STEPS]
    bits.append(_new_window(authors, times, before) & flat(table, "first_copy")[rows])
    firsts = np.packbits(bits, axis=0, bitorder="little").ravel()
    return with_columns(table, {"firsts": nested(rows, firsts, len(table))})


def sweep_firsts(space: Workspace, cutoff: float) -> None:
    """Removes the hashes of the days that ended before the cutoff."""
    transaction = space.transaction()
    for day in space.redis.zrangebyscore(space.key("firsts"), "-inf", cutoff / DAY - 1):
        transaction.call("UNLINK", f"firsts:{int(day)}")
        transaction.call("ZREM", "firsts", day)
    transaction.commit(frees_memory=True)


def _seconds(table: pa.Table) -> NDArray[np.int64]:
    return np.asarray(np.floor(flat(table, "time")), np.int64)


def _new_window(
    who: NDArray[np.uint64], times: NDArray[np.int64], before: NDArray[np.int64]
) -> NDArray[np.bool_]:
    # Each has windows of its own, or the folded count would jump whenever all began anew.
    phase = (who % FOLD_SECONDS).astype(np.int64)
    return np.asarray((times + phase) // FOLD_SECONDS != (before + phase) // FOLD_SECONDS)


def _previous(
    space: Workspace,
    transaction: Transaction,
    who: NDArray[np.uint64],
    series: NDArray[np.uint32],
    times: NDArray[np.int64],
) -> NDArray[np.int64]:
    """When each author or text was last in that series that day, or a time in an earlier day."""
    if not len(who):
        return times
    # One field for each author or text and day, in order of day.
    days = times // DAY
    distinct, numbers = np.unique(who, return_inverse=True)
    places, place_of = np.unique(days * len(distinct) + numbers, return_inverse=True)
    fields = split_bytes(distinct[places % len(distinct)].tobytes(), 8)
    each_day, starts = np.unique(places // len(distinct), return_index=True)
    spans = dict(zip(each_day.tolist(), pairwise([*starts.tolist(), len(places)]), strict=True))

    reads = space.redis.pipeline(transaction=False)
    for day, (start, end) in spans.items():
        reads.hmget(space.key(f"firsts:{day}"), fields[start:end])
    held = [value or b"" for values in reads.execute() for value in values]
    old = np.frombuffer(b"".join(held), _LAST)
    old_places = np.repeat(np.arange(len(held)), np.fromiter(map(len, held), int) // _LAST.itemsize)

    # Sorted stably, each post stands right after the last one of its author or text and series.
    groups = np.concatenate([old_places << HALF | old["series"], place_of << HALF | series])
    order = np.argsort(groups, kind="stable")
    groups, seconds = groups[order], np.concatenate([old["second"], times % DAY])[order]
    follows = groups[1:] == groups[:-1]
    previous = np.full(len(order), -DAY)
    previous[order[1:][follows]] = seconds[:-1][follows]

    ends = np.append(~follows, True)
    new = np.empty(ends.sum(), _LAST)
    new["series"], new["second"] = groups[ends] & LOW_HALF, seconds[ends]
    bounds = np.searchsorted(groups[ends] >> HALF, np.arange(len(fields) + 1)) * _LAST.itemsize
    joined = new.tobytes()
    values = [joined[start:end] for start, end in pairwise(bounds.tolist())]
    for day, (start, end) in spans.items():
        transaction.put(
            f"firsts:{day}", dict(zip(fields[start:end], values[start:end], strict=True))
        )
        transaction.call("ZADD", "firsts", day, day)
    return np.asarray(days * DAY + previous[len(old) :])
