"""What one commit writes for a batch, besides its history and its lanes."""

import time
from collections.abc import Sequence

import pyarrow as pa

from .blocks import Blocks
from .columns import flat, keys_of
from .counting import add_rollups
from .expiring import Marks
from .firsts import with_first_copies, with_firsts
from .health import RejectedRow
from .store import Store
from .transaction import Transaction
from .workspace import Counts, add_counts


def add_posts(store: Store, change: Transaction, table: pa.Table, marks: Sequence[bytes]) -> None:
    table = with_firsts(store, change, with_first_copies(store, change, table))
    add_rollups(change, table)
    Blocks(store).add(change, table)
    times = flat(table, "time")
    first, newest = float(times.min()), float(times.max())
    Marks(store).add(change, dict(zip(keys_of(table), marks, strict=True)), newest)
    change.update("lowest", "status", {"first": first})
    change.update("highest", "status", {"newest": newest})
    change.call("HINCRBY", "status", "date_only", int(flat(table, "date_only").sum()))


def add_account(
    store: Store, change: Transaction, counts: Counts, rejected: Sequence[RejectedRow]
) -> None:
    add_counts(change, counts)
    store.health.note_rejects(change, rejected)
    change.put("status", {"committed_at": time.time()})
