"""Removes what the retention settings no longer keep, measured back from the watermark."""

import logging
import math
import time

import numpy as np

from ..core.durations import DAY
from .blocks import Block
from .columns import flat, keys_of
from .redis.distinct_counts import sweep_firsts
from .redis.history import History
from .redis.workspace import Counts, Status, add_counts
from .schema import KEY_COLUMNS
from .sealing import FILE_ROWS
from .store import Store

log = logging.getLogger(__name__)

# The limits of a workspace that has no table, unless the settings give others.
POST_DAYS, MAX_POSTS = 30, 2_000_000
MINUTE_DAYS = 30
# Posts may outstay a limit by this share of it, so that a file is not rewritten for each one.
SLACK = 0.01


def sweep(store: Store, status: Status) -> None:
    """Removes old history, records of authors and copies, and minutes."""
    settings, now = store.settings, status.complete_until
    if now is None:
        return
    History(store).sweep(now - settings.context_days * DAY)
    sweep_firsts(store, now - settings.lateness_days * DAY)
    # An old crawl that is loaded into a new workspace can be seen by the minute for as long.
    young = status.created_at > time.time() - MINUTE_DAYS * DAY
    if status.kind != "replay" and not (young and store.folder() and not settings.minute_days):
        store.rollups.sweep_minutes(now - (settings.minute_days or MINUTE_DAYS) * DAY)


def limits(store: Store, status: Status) -> tuple[float, float]:
    """The most days, and the most posts, that the workspace keeps."""
    days, posts = (math.inf, math.inf) if store.folder() else (POST_DAYS, MAX_POSTS)
    days = math.inf if status.kind == "replay" else store.settings.post_days or days
    return days, store.settings.max_posts or posts


def expire(store: Store) -> int:
    """Removes the posts that are too old or too many, oldest first, and returns how many."""
    status, index, expired = store.status(), store.blocks.index(), 0
    now = -math.inf if status.complete_until is None else status.complete_until
    (days, most), blocks = limits(store, status), [one for one in index if not one.keys_only]
    cutoff = -math.inf
    if blocks and blocks[0].first < now - days * DAY * (1 + SLACK):
        cutoff = now - days * DAY
    if (total := sum(block.size for block in blocks)) > most * (1 + SLACK * (not status.finished)):
        cutoff = max(cutoff, _time_after(store, blocks, int(total - most)))
        transaction = store.transaction()
        transaction.put("status", {"max_posts": int(most)})
        transaction.commit(frees_memory=True)
    for block in blocks:
        if block.first < cutoff:
            expired += _expire_before(store, block, cutoff)
    if expired:
        log.info("retention removed posts", extra={"workspace": store.name, "posts": expired})
    if not store.folder():
        _drop_keys(store, status, index, now - store.settings.lateness_days * DAY)
    return expired


def _time_after(store: Store, blocks: list[Block], count: int) -> float:
    """The time just after that of the `count`th oldest post."""
    ending = sorted(blocks, key=lambda block: block.last)
    sizes = np.cumsum([block.size for block in ending])
    enough = ending[int(np.searchsorted(sizes, count))].last
    # Blocks that end before any other begins are too old whatever their times.
    unsure = [block for block in blocks if block.first <= enough]
    begins = min(block.first for block in unsure if block.last >= enough)
    count -= sum(block.size for block in unsure if block.last < begins)
    read = (store.blocks.read(b, ["time"], b.current()) for b in unsure if b.last >= begins)
    times = np.sort(np.concatenate([flat(table, "time") for table in read]))
    return math.nextafter(times[max(count, 1) - 1], math.inf)


def _expire_before(store: Store, block: Block, cutoff: float) -> int:
    """Leaves only the keys of a block's posts before the cutoff, by which a repeat is known."""
    blocks, transaction = store.blocks, store.transaction()
    keys = blocks.read(block, KEY_COLUMNS, block.current())
    old = flat(keys, "time") < cutoff
    if not old.any():
        return 0
    rows = block.current()[old]
    if old.all():
        blocks.drop(transaction, block)
    else:
        store.rewrite.rows(transaction, block, rows, lambda _, table: table[:0], recount=False)
    if block.sealed and len(rows) >= FILE_ROWS // 2:
        blocks.add_file(transaction, keys.filter(old), keys_only=True)
    else:
        blocks.add(transaction, keys.filter(old), keys_only=True)
    transaction.update("highest", "status", {"posts_from": float(flat(keys, "time")[old].max())})
    add_counts(transaction, Counts(expired=len(rows)))
    transaction.commit(frees_memory=True)
    return len(rows)


def _drop_keys(store: Store, status: Status, index: list[Block], cutoff: float) -> None:
    """With no table to keep them in, the keys of posts that are gone must go too."""
    rules = store.topics.current().series
    for block in index:
        series = np.frombuffer(block.series, np.uint32).tolist()
        # A replay's result must not depend on when this happens.
        awaits_replies = status.kind == "replay" and any(rules[n].replies for n in series)
        if block.keys_only and block.last < cutoff and not awaits_replies:
            transaction = store.transaction()
            transaction.remove("marks", keys_of(store.blocks.whole(block)))
            store.blocks.drop(transaction, block)
            if series:
                transaction.update("highest", "status", {"marks_from": block.last})
            transaction.commit(frees_memory=True)
