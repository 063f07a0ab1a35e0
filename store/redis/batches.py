"""What one commit writes for a batch, besides its history and its lanes."""

import time
from collections.abc import Sequence

import pyarrow as pa

from ..columns import flat, keys_of
from ..schema import SCHEMA, with_missing
from ..store import Store
from .distinct_counts import with_first_copies, with_firsts
from .health import RejectedRow
from .rollup_writer import add_rollups
from .transaction import Transaction
from .workspace import Counts, add_counts


def add_posts(store: Store, transaction: Transaction, table: pa.Table) -> None:
    """Stores and counts new posts. The commit fails if another worker has stored one meanwhile."""
    table = with_firsts(store, transaction, with_first_copies(store, transaction, table))
    add_rollups(transaction, table)
    transaction.expect_absent("marks", keys_of(table))
    store.blocks.add(transaction, with_missing(table, SCHEMA.names))
    times = flat(table, "time")
    first, newest = float(times.min()), float(times.max())
    transaction.update("lowest", "status", {"first": first})
    transaction.update("highest", "status", {"newest": newest})
    transaction.call("HINCRBY", "status", "date_only", int(flat(table, "date_only").sum()))


def add_account(
    store: Store, transaction: Transaction, counts: Counts, rejected: Sequence[RejectedRow]
) -> None:
    """Records what became of the batch's rows."""
    add_counts(transaction, counts)
    store.health.note_rejects(transaction, rejected)
    transaction.put("status", {"committed_at": time.time()})
