"""Decides what becomes of each delivered row: accepted, duplicate, rejected or ignored."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from ..core.errors import MoodvaneError
from ..core.post import Post, id_keys, post_key
from ..ingest.batch import Rejected
from ..store.redis.positions import Lane, move_lane
from ..store.redis.seen import marked_time
from ..store.redis.transaction import Transaction
from ..store.redis.workspace import Counts
from ..store.store import Store
from .dates import TOO_LATE, check_dates, rejection
from .editing import Version, edit_key, merged, time_of


class Delivery(Struct):
    """The next rows of one lane."""

    lane: str
    posts: Sequence[Post]
    rejected: Sequence[Rejected] = ()
    ignored: int = 0
    # The position that the store should hold for the lane, and the one after these rows.
    # With no end, the lane has no positions, and only seen-marks keep a repeat from counting.
    start: int | None = None
    end: int | None = None


class Fenced(MoodvaneError):
    """The store is not at the position that a delivery starts from. Nothing was written."""


@dataclass
class Admitted:
    """The new posts in the order to score them, and the rest of the account."""

    posts: list[Post] = field(default_factory=list)
    # By key, for those of them whose text comes from an edit.
    edit_times: dict[bytes, float | None] = field(default_factory=dict)
    # Duplicates that change a stored post: edits, and copies with an earlier time.
    revisions: list[Post] = field(default_factory=list)
    rejected: list[Rejected] = field(default_factory=list)
    # The times of posts that came after the keys of their time had expired.
    too_late: list[float] = field(default_factory=list)
    counts: Counts = field(default_factory=Counts)


def admit(store: Store, transaction: Transaction, deliveries: Sequence[Delivery]) -> Admitted:
    """Sorts rows into new, duplicate and rejected, and adds each lane's next position to the
    transaction. A lane has one delivery at most."""
    lanes, result = store.lanes(), Admitted()
    _check_positions(deliveries, lanes)
    checked = [check_dates(store, one.lane, one.posts) for one in deliveries]
    keys = [list(map(post_key, posts)) for posts, _ in checked]
    store.lookup.fence(transaction)
    distinct = list(set().union(*keys))
    marks = dict(zip(distinct, store.lookup.marks(distinct), strict=True))
    # Read after the marks, so that a sweep in between can't make a repeat look new.
    status = store.status()
    if status.migrated:
        marks |= _under_old_ids(store, [post for posts, _ in checked for post in posts])

    new: dict[bytes, Post] = {}
    repeats: dict[bytes, list[Post]] = {}
    turns = [np.empty(0)]
    for delivery, (posts, rejected), lane_keys in zip(deliveries, checked, keys, strict=True):
        result.rejected += [*delivery.rejected, *rejected]
        times = []
        for key, post, seconds in zip(lane_keys, posts, map(time_of, posts), strict=True):
            if marks[key]:
                stored_at = marked_time(marks[key]) or -math.inf
                if post.action == "edit" or seconds < stored_at:
                    result.revisions.append(post)
            elif key in new:
                repeats.setdefault(key, []).append(post)
            elif seconds <= status.marks_from:
                # A repeat could no longer be told from a new post.
                result.rejected.append(rejection(delivery.lane, post, TOO_LATE))
                result.too_late.append(seconds)
            else:
                new[key] = post
                times.append(seconds)
        old = lanes.get(delivery.lane)
        lane = (old or Lane()).after(np.array(times))
        move_lane(transaction, delivery.lane, old, replace(lane, position=delivery.end))
        turns.append(np.maximum.accumulate(times))

    result.edit_times = _merge_versions(store, transaction, new, repeats)
    result.posts = list(new.values())
    if len(deliveries) > 1:
        # Lanes take turns by time, each in its own order, so that a reply follows its parent.
        result.posts = [result.posts[at] for at in np.argsort(np.concatenate(turns), kind="stable")]

    read = sum(len(one.posts) + len(one.rejected) + one.ignored for one in deliveries)
    deletes = [post for one in deliveries for post in one.posts if post.action == "delete"]
    ignored = len(deletes) + sum(one.ignored for one in deliveries)
    accepted, rejects = len(result.posts), len(result.rejected)
    result.counts = Counts(read, accepted, read - accepted - rejects - ignored, rejects, ignored)
    return result


def _check_positions(deliveries: Sequence[Delivery], lanes: dict[str, Lane]) -> None:
    for delivery in deliveries:
        stored = lanes.get(delivery.lane, Lane()).position
        if delivery.end is not None and stored != delivery.start:
            raise Fenced(
                f"{delivery.lane} is at {stored} in the store, not at {delivery.start}: "
                "another process is writing to this workspace"
            )


def _merge_versions(
    store: Store, transaction: Transaction, new: dict[bytes, Post], repeats: dict[bytes, list[Post]]
) -> dict[bytes, float | None]:
    """Takes into the new posts their other versions of the same batch. Returns the edits' times."""
    edit_times, applied = {}, set[bytes]()
    for key in repeats.keys() | {key for key, post in new.items() if post.action == "edit"}:
        versions: dict[bytes | int, Post] = {}
        for number, one in enumerate([new[key], *repeats.get(key, ())]):
            versions.setdefault(edit_key(one) if one.action == "edit" else number, one)
        post, edit_times[key] = merged(Version(new[key]), versions.values())
        # The same object where nothing changed, since its text may have been read ahead.
        new[key] = new[key] if post == new[key] else post
        applied.update(name for name in versions if isinstance(name, bytes))
    store.edits.add_tombstones(transaction, applied)
    return {key: seconds for key, seconds in edit_times.items() if seconds}


def _under_old_ids(store: Store, posts: Sequence[Post]) -> dict[bytes, bytes]:
    """The marks of Weibo posts that release 0.1 stored under their short ids."""
    pairs = [keys for post in posts if post.id and len(keys := id_keys(post.platform, post.id)) > 1]
    marks = store.lookup.marks([old for _, old in pairs])
    return {key: mark for (key, _), mark in zip(pairs, marks, strict=True) if mark}
