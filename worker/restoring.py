"""Counts again the posts that are in the table and that Redis has lost."""

import logging
import time
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import pyarrow as pa

from ..store.blocks import LOOSE
from ..store.columns import flat, keys_of
from ..store.disk.parquet import read_file
from ..store.redis.batches import add_posts
from ..store.redis.transaction import Transaction, retry_conflicts
from ..store.redis.workspace import Counts, add_counts
from ..store.schema import SCHEMA
from ..store.sealing import seal
from ..store.store import Store
from .topic_backfill import note_late_parents
from .topic_matching import TopicMatcher

log = logging.getLogger(__name__)

BATCH = 8000


def restore(
    store: Store, files: Sequence[str], topics: Callable[[Transaction], TopicMatcher]
) -> None:
    """Takes in the files' posts that the workspace lacks, with the scores that they have."""
    folder = store.blocks.folder
    log.warning(
        "Redis has lost writes, so posts are restored from the table", extra={"files": len(files)}
    )

    def read(file: str, columns: Sequence[str]) -> pa.Table:
        with folder.explained("read"):
            return read_file(folder, file, columns)

    for file in sorted(files, key=lambda file: flat(read(file, ["time"]), "time").min()):
        table = read(file, SCHEMA.names)
        for start in range(0, len(table), BATCH):
            retry_conflicts(partial(_take_in, store, table[start : start + BATCH], topics))
        # Its posts must be in other files before the log lets go of it.
        retry_conflicts(lambda: seal(store))
        store.redis.hset(store.key(LOOSE), file, time.time())


def _take_in(store: Store, table: pa.Table, topics: Callable[[Transaction], TopicMatcher]) -> None:
    transaction = store.transaction()
    store.lookup.fence(transaction)
    table = table.filter(np.array([not mark for mark in store.lookup.marks(keys_of(table))]))
    if size := len(table):
        table = topics(transaction).assign(table)
        add_posts(store, transaction, table)
        note_late_parents(store, transaction, table)
        add_counts(transaction, Counts(read=size, accepted=size, restored=size))
        transaction.commit()
