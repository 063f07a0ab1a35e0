"""Saves topics, and fills in their past from the stored posts."""

import math
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial

import numpy as np
import pyarrow as pa

from ..core.settings.topics import Topic
from ..models import load
from ..models.scorer import Scorer
from ..store.blocks import Block, Rows
from ..store.columns import HALF, flat, nested, pairs, with_columns
from ..store.redis.distinct_counts import sweep_firsts, with_firsts
from ..store.redis.rollup_writer import add_rollups
from ..store.redis.topic_set import SeriesRule, TopicSet, spans_until
from ..store.redis.transaction import Conflict, Transaction
from ..store.rewriting import Progress
from ..store.store import Store
from ..store.toward import entries_of
from .topic_matching import TopicMatcher

# Gives the models, and is called only if there are posts to fill in.
LoadScorer = Callable[[], Scorer]


def sync_topics(store: Store, in_file: Sequence[Topic], scorer: LoadScorer = load) -> None:
    """Takes over the topics of moodvane.toml, and backfills the new ones."""
    store.topics.sync(in_file)
    backfill(store, scorer)


def save_topic(
    store: Store, topic: Topic, progress: Progress | None = None, scorer: LoadScorer = load
) -> None:
    """Adds or edits a topic, and backfills it if its query is new."""
    store.topics.save(topic)
    backfill(store, scorer, progress)


def backfill(store: Store, scorer: LoadScorer, progress: Progress | None = None) -> None:
    """Counts the stored posts in each new series. Workers count it from their next commit on."""
    rules = store.topics.current().series
    due = {n: rule for n, rule in enumerate(rules) if rule.active and not rule.filled}
    if not due:
        return
    if store.status().newest is not None:
        _fill(store, due, scorer(), progress=progress)
    if store.status().finished:
        sweep_firsts(store, math.inf)

    def edit(topics: TopicSet) -> None:
        expired = store.status().posts_from
        for rule in (topics.series[number] for number in due):
            if rule.active:
                rule.untracked, rule.filled = spans_until(rule.untracked, expired), True

    store.topics.change(edit)


def note_late_parents(store: Store, transaction: Transaction, table: pa.Table) -> None:
    """Notes new posts that are out of order, in a topic that takes in replies.

    Their replies may have been stored already, outside the topic.
    """
    if not (threads := _with_replies(store)):
        return
    times, (rows, series) = flat(table, "time"), pairs(table)
    newest = np.maximum.accumulate([store.status().newest or -math.inf, *times[:-1]])
    parents = rows[np.isin(series, list(threads)) & (times <= newest)[rows]]
    if len(parents):
        transaction.update("lowest", "late_parents", {"since": float(times[parents].min())})
        transaction.call("HINCRBY", "late_parents", "batches", 1)


def join_early_replies(store: Store, scorer: Scorer) -> None:
    """Adds to their topics the replies that arrived before what they answer."""
    since, batches = store.fetch("late_parents", ["since", "batches"])
    if since and batches:
        _fill(store, _with_replies(store), scorer, float(since))
        transaction = store.transaction()
        transaction.expect("late_parents", {"batches": batches})
        transaction.remove("late_parents", ["since"])
        # If more were noted meanwhile, the next round starts from the same time.
        with suppress(Conflict):
            transaction.commit(frees_memory=True)


def _with_replies(store: Store) -> dict[int, SeriesRule]:
    rules = enumerate(store.topics.current().series)
    return {number: rule for number, rule in rules if rule.active and rule.replies}


def _fill(
    store: Store,
    rules: Mapping[int, SeriesRule],
    scorer: Scorer,
    since: float = -math.inf,
    progress: Progress | None = None,
) -> None:
    """Adds the stored posts to those of these series that they belong in and are not yet in."""
    change = partial(_with_new_series, store, TopicMatcher(store, rules, scorer))
    replies = any(rule.replies for rule in rules.values())

    def choose(block: Block) -> Rows:
        rows = block.current()
        if block.first >= since:
            return rows
        return rows[flat(store.blocks.read(block, ["time"], rows), "time") >= since]

    # A reply that is met before its parent has joined needs another pass.
    while store.rewrite.every_block(change, choose, since, recount=False, progress=progress):
        if not replies:
            return
        progress = None


def _with_new_series(
    store: Store, topic_matcher: TopicMatcher, transaction: Transaction, table: pa.Table
) -> pa.Table | None:
    """Each post lists the series that count it, so doing this twice counts nothing twice."""
    old_rows, old_series = pairs(table)
    rows, series = pairs(topic_matcher.with_series(table))
    new = ~np.isin(rows << HALF | series, old_rows << HALF | old_series)
    if not new.any():
        return None
    added = with_columns(table, {"series": nested(rows[new], series[new], len(table))})
    added = with_firsts(store, transaction, topic_matcher.with_toward(added))
    add_rollups(transaction, added)
    rows = np.append(old_rows, rows[new])
    order = np.argsort(rows, kind="stable")
    joined = {name: [flat(table, name), flat(added, name)] for name in ("series", "firsts")}
    joined["toward"] = [entries_of(table).view(np.uint64), flat(added, "toward")]
    return with_columns(
        table,
        {
            name: nested(rows[order], np.concatenate(parts)[order], len(table))
            for name, parts in joined.items()
        },
    )
