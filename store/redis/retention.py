"""Removes what the retention settings no longer keep, measured back from the watermark."""

import math
from collections.abc import Callable
from contextlib import suppress

from ...core.durations import DAY
from ..store import Store
from .blocks import Block, Blocks
from .distinct_counts import sweep_firsts
from .history import History
from .seen import Marks
from .transaction import Conflict

# Given a block and its data, just before it is dropped.
Keep = Callable[[Block, bytes], object]


def sweep(store: Store, keep: Keep | None = None) -> None:
    """Any number of workers may call this at once."""
    status, settings = store.status(), store.settings
    now = -math.inf if status.complete_until is None else status.complete_until
    by_age = status.kind != "replay"
    blocks = Blocks(store)
    listed = blocks.between()
    oldest_post = listed[0].first if listed else math.inf
    # Another worker got there first.
    with suppress(Conflict):
        cutoff = now - settings.post_days * DAY if by_age else -math.inf
        blocks.merge_small(_drop_posts(store, listed, now, cutoff, keep))
    if status.complete_until is None:
        return
    too_late = now - settings.lateness_days * DAY
    # A stored post is found through its mark.
    Marks(store).sweep(min(too_late, oldest_post))
    Marks(store).sweep_tombstones(too_late)
    History(store).sweep(now - settings.context_days * DAY)
    sweep_firsts(store, too_late)
    if by_age:
        store.rollups.sweep_minutes(now - settings.minute_days * DAY)


def _drop_posts(
    store: Store, listed: list[Block], now: float, cutoff: float, keep: Keep | None
) -> list[Block]:
    """Drops the blocks that are too old or too many, and returns the rest."""
    blocks, transaction, kept = Blocks(store), store.transaction(), []
    excess = sum(block.size for block in listed) - store.settings.max_posts
    for block in listed:
        if block.last >= cutoff and (excess <= 0 or block is listed[-1]):
            kept.append(block)
            continue
        if keep and (data := blocks.data(block)):
            keep(block, data)
        blocks.drop(transaction, block)
        # One wild date in the block must not mark everything up to it as expired.
        expired = max(block.first, min(block.last, now))
        transaction.update("highest", "status", {"posts_from": expired})
        excess -= block.size
    transaction.commit(frees_memory=True)
    return kept
