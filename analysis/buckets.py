"""Cuts a range of Unix seconds into buckets that begin on the reader's own hours and days."""

from datetime import datetime, timedelta, tzinfo

import numpy as np
from numpy.typing import NDArray

from ..core.durations import DAY, HOUR, MINUTE, WEEK

Times = NDArray[np.int64]

MONTH = 30 * DAY  # a step of MONTH or more follows the calendar
YEAR = 12 * MONTH

STEPS = (
    *(minutes * MINUTE for minutes in (1, 2, 5, 10, 15, 30)),
    *(hours * HOUR for hours in (1, 2, 3, 6, 12)),
    *(DAY, 2 * DAY, WEEK, 2 * WEEK),
    *(months * MONTH for months in (1, 3, 6, 12, 60, 600)),
)
_A_MONDAY = datetime(1970, 1, 5)


def step_for(seconds: float, buckets: int, least: int = MINUTE) -> int:
    """The smallest step that cuts this much time into no more than `buckets`."""
    return next((s for s in STEPS if s >= least and seconds <= s * buckets), STEPS[-1])


def boundaries(start: float, end: float, step: int, zone: tzinfo) -> Times:
    """Bucket edges, from the last one at or before `start` to the first at or after `end`."""
    if step <= HOUR:  # by the clock on the wall, an hour would vanish when summer time ends
        return np.arange(start // step, -(-end // step) + 1, dtype=np.int64) * step
    local = datetime.fromtimestamp(start, zone).replace(tzinfo=None)

    def edge(index: int) -> int:
        if step < MONTH:
            size = timedelta(seconds=step)
            moment = _A_MONDAY + ((local - _A_MONDAY) // size + index) * size
        else:
            months = step // MONTH
            year, month = divmod(
                ((local.year * 12 + local.month - 1) // months + index) * months, 12
            )
            moment = datetime(year, month + 1, 1)
        return int(moment.replace(tzinfo=zone).timestamp())

    # A boundary inside the hour that summer time skips can fall after `start`.
    first = 0 if edge(0) <= start else -1
    edges = [edge(first)]
    while edges[-1] < end:
        edges.append(edge(first + len(edges)))
    return np.unique(edges)


def cut(start: float, end: float, step: int, zone: tzinfo) -> Times:
    """Edges that cover the range to the minute, so the first and last buckets may be short."""
    edges = boundaries(start, end, step, zone)
    return np.unique(edges.clip(int(start // MINUTE * MINUTE), int(-(-end // MINUTE) * MINUTE)))
