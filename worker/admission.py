"""Decides what becomes of each delivered row: accepted, duplicate, rejected or ignored."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import compress

import msgspec
import numpy as np
from msgspec import Struct
from msgspec.structs import replace
from numpy.typing import NDArray

from ..core.durations import DAY
from ..core.errors import MoodvaneError
from ..core.post import Post, post_key
from ..ingest.batch import Rejected
from ..store.redis.positions import Lane, move_lane
from ..store.redis.seen import Marks
from ..store.redis.transaction import Transaction
from ..store.redis.workspace import Counts
from ..store.store import Store

UNDATED = "no time"
FUTURE = "dated in the future"
TOO_LATE = "too late for the live stream: use `moodvane replay` for old posts"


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
    rejected: list[Rejected] = field(default_factory=list)
    counts: Counts = field(default_factory=Counts)


def _check_positions(deliveries: Sequence[Delivery], lanes: dict[str, Lane]) -> None:
    for delivery in deliveries:
        stored = lanes.get(delivery.lane, Lane()).position
        if delivery.end is not None and stored != delivery.start:
            raise Fenced(
                f"{delivery.lane} is at {stored} in the store, not at {delivery.start}: "
                "another process is writing to this workspace"
            )


def admit(store: Store, transaction: Transaction, deliveries: Sequence[Delivery]) -> Admitted:
    """Sorts rows into new, duplicate and rejected, and adds each lane's next position to the
    transaction. A lane has one delivery at most."""
    lanes = store.lanes()
    _check_positions(deliveries, lanes)
    unseen = list(_unseen(store, deliveries))
    # Read after the marks, so that a sweep in between can't make a repeat look new.
    swept = store.status().marks_from
    lateness = store.settings.lateness_days * DAY
    result, turns = Admitted(), [np.empty(0)]
    for delivery, (posts, times, rejected) in zip(deliveries, unseen, strict=True):
        old = lanes.get(delivery.lane)
        lane, watermarks = (old or Lane()).after(times)
        move_lane(transaction, delivery.lane, old, replace(lane, position=delivery.end))
        # Behind what has been swept, a repeat could no longer be told from a new post.
        late = (times < watermarks - lateness) | (times <= swept)
        result.rejected += [*delivery.rejected, *rejected]
        result.rejected += [_reject(delivery.lane, posts[at], TOO_LATE) for at in late.nonzero()[0]]
        result.posts += compress(posts, (~late).tolist())
        turns.append(np.maximum.accumulate(times[~late]))
    if len(deliveries) > 1:
        # Lanes take turns by time, each in its own order, so that a reply follows its parent.
        result.posts = [result.posts[at] for at in np.argsort(np.concatenate(turns), kind="stable")]

    read = sum(len(one.posts) + len(one.rejected) + one.ignored for one in deliveries)
    deletes = [post for one in deliveries for post in one.posts if post.action == "delete"]
    ignored = len(deletes) + sum(one.ignored for one in deliveries)
    accepted, rejects = len(result.posts), len(result.rejected)
    result.counts = Counts(read, accepted, read - accepted - rejects - ignored, rejects, ignored)
    return result


def check_dates(
    store: Store, place: str, posts: Sequence[Post]
) -> tuple[list[Post], list[Rejected]]:
    """Leaves out deletes, and rejects the posts with no time or one that has not come yet."""
    limit = datetime.fromtimestamp(time.time() + store.settings.future_minutes * 60, UTC)
    dated, rejected = [], []
    for post in posts:
        if post.action == "delete":
            continue
        if post.created_at and post.created_at <= limit:
            dated.append(post)
        else:
            rejected.append(_reject(place, post, FUTURE if post.created_at else UNDATED))
    return dated, rejected


def _unseen(
    store: Store, deliveries: Sequence[Delivery]
) -> Iterator[tuple[list[Post], NDArray[np.float64], list[Rejected]]]:
    checked = [check_dates(store, one.lane, one.posts) for one in deliveries]
    keys = [list(map(post_key, posts)) for posts, _ in checked]
    distinct = list(set().union(*keys))
    seen = set(compress(distinct, Marks(store).read(distinct)))
    for (posts, rejected), lane_keys in zip(checked, keys, strict=True):
        first: dict[bytes, Post] = {}
        for key, post in zip(lane_keys, posts, strict=True):
            if key not in seen:
                seen.add(key)
                first[key] = post
        times = [post.created_at.timestamp() for post in first.values() if post.created_at]
        yield list(first.values()), np.array(times, float), rejected


def _reject(lane: str, post: Post, reason: str) -> Rejected:
    place = f"{lane}, post {post.id}" if post.id else lane
    return Rejected(place, reason, msgspec.json.encode(post).decode())
