"""Saves topics, and fills in their past from the stored posts."""

from collections.abc import Callable, Sequence
from contextlib import suppress

import numpy as np
import pyarrow as pa

from ..core.settings.topics import Topic
from ..store.columns import flat, keys_of, nested, pairs, with_columns
from ..store.redis.blocks import Block, Blocks
from ..store.redis.distinct_counts import with_firsts
from ..store.redis.rollup_writer import add_rollups
from ..store.redis.topic_set import TopicSet, spans_until
from ..store.redis.transaction import Conflict
from ..store.redis.workspace import Workspace
from ..store.store import Store
from .topic_matching import TopicMatcher

# Called with the number of stored posts gone through, and their total.
Progress = Callable[[int, int], object]


def sync_topics(store: Store, in_file: Sequence[Topic]) -> None:
    """Takes over the topics of moodvane.toml, and backfills the new ones."""
    store.topics.sync(in_file)
    backfill(store)


def save_topic(store: Store, topic: Topic, progress: Progress | None = None) -> None:
    """Adds or edits a topic, and backfills it if its query is new."""
    store.topics.save(topic)
    backfill(store, progress)


def backfill(store: Store, progress: Progress | None = None) -> None:
    """Counts the stored posts in each new series. Workers count it from their next commit on."""
    rules = store.topics.current().series
    due = {n: rule for n, rule in enumerate(rules) if rule.active and not rule.filled}
    if not due:
        return
    topic_matcher, blocks, done = TopicMatcher(store, due), Blocks(store), set[bytes]()
    # A second pass takes in replies that arrived before their parent's block was reached.
    passes = 2
    while passes:
        listed = blocks.between()
        total = sum(block.size for block in listed)
        reached = sum(block.size for block in listed if block.name in done)
        with suppress(Conflict):
            for block, table in blocks.read(one for one in listed if one.name not in done):
                _fill_block(store, topic_matcher, block, table)
                done.add(block.name)
                reached += block.size
                if progress:
                    progress(reached, total)
            passes -= 1

    def edit(topics: TopicSet) -> None:
        expired = store.status().posts_from
        for rule in (topics.series[number] for number in due):
            if rule.active:
                rule.untracked, rule.filled = spans_until(rule.untracked, expired), True

    store.topics.change(edit)


def _fill_block(
    space: Workspace, topic_matcher: TopicMatcher, block: Block, table: pa.Table
) -> None:
    """Each post lists the series that count it, so doing this twice counts nothing twice."""
    old_rows, old_series = pairs(table)
    rows, series = pairs(topic_matcher.assign(table))
    new = ~np.isin(rows << 32 | series, old_rows << 32 | old_series)
    if not new.any():
        return
    transaction = space.transaction()
    added = with_columns(table, {"series": nested(rows[new], series[new], len(table))})
    added = with_firsts(space, transaction, added)
    add_rollups(transaction, added)
    rows = np.append(old_rows, rows[new])
    order = np.argsort(rows, kind="stable")
    joined = {
        name: nested(
            rows[order], np.append(flat(table, name), flat(added, name))[order], len(table)
        )
        for name in ("series", "firsts")
    }
    Blocks(space).replace(transaction, block, with_columns(table, joined))
    topic_matcher.extend_marks(transaction, keys_of(added), added)
    transaction.commit()
