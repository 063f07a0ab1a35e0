"""Gives the posts of blocks that overlap in time in order, in bounded memory."""

import math
from collections.abc import Callable, Generator, Iterator, Sequence

import numpy as np
import pyarrow as pa

from .blocks import Blocks
from .columns import flat
from .redis.transaction import MAX_ATTEMPTS, Conflict
from .schema import OLDEST_FIRST
from .search import Filter

TABLE_ROWS = 5000
# When overlapping blocks take more memory than this, their later half waits for another pass.
HELD_BYTES = 200_000_000


def in_time_order(
    blocks: Blocks, since: Callable[[float], Filter], columns: Sequence[str]
) -> Iterator[pa.Table]:
    """`since` gives the selection from a time on. `columns` include "time" and "arrival".

    All the posts of one time are given together, so a pass that ends early, for want of memory or
    because a block was replaced, is followed by one that starts at a time.
    """
    start, failures = -math.inf, 0
    while start < math.inf:
        reached = yield from _one_pass(blocks, since(start), columns, start)
        failures = failures + 1 if reached == start else 0
        if failures == MAX_ATTEMPTS:
            raise Conflict("another process keeps moving the stored posts: try again")
        start = reached


def _one_pass(
    blocks: Blocks, keep: Filter, columns: Sequence[str], start: float
) -> Generator[pa.Table, None, float]:
    """Returns the time before which every post has been given."""
    listed, end = keep.blocks(), math.inf
    waiting: list[pa.Table] = []
    for block, following in zip(listed, [*listed[1:], None], strict=False):
        try:
            rows = keep.rows(block)
            if end < math.inf and len(rows):
                rows = rows[flat(blocks.read(block, ["time"], rows), "time") < end]
            waiting += [blocks.read(block, columns, rows)] if len(rows) else []
        except Conflict:
            return start
        # No later block has a post before this.
        settled = min(following.first if following else math.inf, end)
        crowded = sum(table.nbytes for table in waiting) > HELD_BYTES
        if waiting and (settled > start or crowded):
            table = pa.concat_tables(waiting).sort_by(OLDEST_FIRST)
            times = flat(table, "time")
            ready, held = int(np.searchsorted(times, settled)), len(table)
            yield from (
                table[at : min(at + TABLE_ROWS, ready)] for at in range(0, ready, TABLE_ROWS)
            )
            if crowded and ready < held:
                end = math.nextafter(times[(ready + held) // 2], math.inf)
                held = int(np.searchsorted(times, end))
            waiting = [table[ready:held]] if ready < held else []
        start = max(start, settled)
        if settled == end:
            break
    return end
