"""Scores a workspace's stored posts again, with the models of today."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..core.durations import DAY
from ..core.history import ENTRY, WINDOW
from ..models.scorer import Scorer
from ..models.scores import Scores
from ..store.blocks import Block, Rows
from ..store.columns import flat, joined, posts_of, split_bytes, with_columns
from ..store.forgetting import purge_files
from ..store.redis.transaction import Transaction
from ..store.rewriting import Progress
from ..store.schema import SCHEMA
from ..store.store import Store
from ..store.toward import LEGACY, entries_of, toward_column
from .editing import old_pairs
from .pipeline import Pipeline

BATCH = 4000


def rescore(store: Store, scorer: Scorer, progress: Progress | None = None) -> int:
    """Scores, in time order and in context, each block that has posts of another model.

    Corrections and checks stay. It can be stopped and run again, and workers can go on meanwhile.
    Returns the number of posts scored.
    """
    editor, history = Pipeline(store, scorer).editor, _RecentHistory(store.settings.context_days)

    def choose(block: Block) -> Rows:
        rows = block.current()
        table = store.blocks.read(block, ["model", "series", "toward"], rows)
        current = pc.all(pc.equal(table["model"], scorer.id)).as_py()
        return rows[:0] if current and LEGACY not in entries_of(table)["source"] else rows

    def change(transaction: Transaction, table: pa.Table) -> pa.Table:
        parts = []
        for old in (table[start : start + BATCH] for start in range(0, len(table), BATCH)):
            new, scores = editor.score_again(transaction, old, posts_of(old), history.recall)
            history.remember(scores)
            corrected = flat(old, "corrected")
            labels = np.where(corrected, flat(old, "label"), flat(new, "label"))
            kept = {name: old[name] for name in ("corrected", "thread", "thread_key", "copy")}
            entries = entries_of(new)
            entries["correction"] = entries_of(old)["correction"][old_pairs(old, new)]
            kept |= {"label": labels, "toward": toward_column(new, entries)}
            parts.append(with_columns(new, kept))
            store.checks.follow(transaction, parts[-1])
        return joined(parts, SCHEMA.names)

    scored = store.rewrite.every_block(change, choose, progress=progress)
    purge_files(store)
    return scored


class _RecentHistory:
    """History in memory, in two generations, of which the older is dropped as time passes."""

    def __init__(self, days: float) -> None:
        self._span, self._since = days * DAY, -np.inf
        self._newer: dict[bytes, bytes] = {}
        self._older: dict[bytes, bytes] = {}

    def recall(self, keys: list[bytes]) -> list[bytes | None]:
        return [self._newer.get(key) or self._older.get(key) for key in keys]

    def remember(self, scores: Scores) -> None:
        if (now := scores.times.min()) > self._since + self._span:
            self._older, self._newer, self._since = self._newer, {}, now
        entries = split_bytes(scores.entries.tobytes(), ENTRY.itemsize)
        self._newer.update(zip(scores.keys, entries, strict=True))
        held = self.recall(list(scores.appends))
        for (key, more), old in zip(scores.appends.items(), held, strict=True):
            self._newer[key] = ((old or b"") + more)[-WINDOW * ENTRY.itemsize :]
