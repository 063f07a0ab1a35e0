"""The one way to change stored posts: corrections, edits, deletes, backfill and rescoring use it.

A change is a function from rows to what they become. Its result is committed together with the
difference that it makes to the rollups, so it happens entirely or not at all.
"""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from .blocks import Block, Blocks, Rows
from .columns import joined
from .lookup import Lookup
from .redis.rollup_writer import add_rollups
from .redis.transaction import MAX_ATTEMPTS, Conflict, Transaction
from .redis.workspace import Workspace
from .schema import SCHEMA, with_missing

# From this many changed rows, a file is written again at once. Fewer wait in Redis for sealing.
MANY_ROWS = 4000

# Given whole rows, it returns them changed, without those to remove; or None to leave them. It may
# add to the transaction. After a conflict it is called again, and may meet rows that it has done.
Change = Callable[[Transaction, pa.Table], pa.Table | None]
# The ascending rows of a block that a change should get, found by reading a few of its columns.
Choose = Callable[[Block], Rows]
# Called with the number of stored posts gone through, and their total.
Progress = Callable[[int, int], object]


class _Rewritten(NamedTuple):
    rows: int
    blocks: list[Block]


class Rewriter:
    def __init__(self, space: Workspace, blocks: Blocks, lookup: Lookup) -> None:
        self._space, self._blocks, self._lookup = space, blocks, lookup

    def by_key(self, transaction: Transaction, keys: Sequence[bytes], change: Change) -> int:
        """Changes those of these posts that are stored, and returns how many that is."""
        self._lookup.fence(transaction)
        places = self._lookup.locate(keys)
        return sum(self.rows(transaction, *place, change).rows for place in places)

    def every_block(
        self,
        change: Change,
        choose: Choose = Block.current,
        since: float = -math.inf,
        recount: bool = True,
        progress: Progress | None = None,
    ) -> int:
        """Goes through the blocks that reach `since`, oldest first, with one commit for each.

        Workers may go on meanwhile. Without `recount`, the change sees to the rollups itself.
        Returns the number of rows that were given to changes which took effect.
        """
        done, changed = set[str](), 0
        for _ in range(MAX_ATTEMPTS):
            listed = self._blocks.between(since)
            total = sum(block.size for block in listed)
            reached = sum(block.size for block in listed if block.name in done)
            for block in (block for block in listed if block.name not in done):
                # It was merged, sealed or changed. The next round finds where its posts went.
                with suppress(Conflict):
                    transaction = self._space.transaction()
                    if len(rows := choose(block)):
                        result = self.rows(transaction, block, rows, change, recount)
                        transaction.commit()
                        done.update(new.name for new in result.blocks)
                        changed += result.rows
                    done.add(block.name)
                    reached += block.size
                    if progress:
                        progress(reached, total)
            if done.issuperset(block.name for block in listed):
                return changed
        raise Conflict("another process keeps changing the stored posts: try again")

    def rows(
        self,
        transaction: Transaction,
        block: Block,
        rows: Rows,
        change: Change,
        recount: bool = True,
    ) -> _Rewritten:
        """Changes some rows of one block."""
        blocks, old = self._blocks, self._blocks.read(block, SCHEMA.names, rows)
        if (new := change(transaction, old)) is None:
            return _Rewritten(0, [])
        new = with_missing(new, SCHEMA.names)
        if recount:
            add_rollups(transaction, old, -1)
            add_rollups(transaction, new)
        if block.sealed and len(new) < MANY_ROWS and len(rows) < block.size:
            blocks.outdate(transaction, block, rows)
            return _Rewritten(len(old), [blocks.add(transaction, new)] if len(new) else [])

        others = np.setdiff1d(block.current(), rows, assume_unique=True)
        table = joined([blocks.read(block, SCHEMA.names, others), new], SCHEMA.names)
        blocks.drop(transaction, block)
        if not len(table):
            return _Rewritten(len(old), [])
        if block.sealed:
            return _Rewritten(len(old), [blocks.add_file(transaction, table)])
        blocks.mark(transaction, new)
        table = table.sort_by("arrival")
        return _Rewritten(
            len(old), [blocks.add_unmarked(transaction, table, False, block.written_at)]
        )
