"""Rejects posts whose time can't be right, with a reason that names the likely cause."""

import math
import time
from collections.abc import Sequence
from datetime import UTC, datetime

import msgspec

from ..core.durations import HOUR, MINUTE
from ..core.post import EARLIEST, Post
from ..ingest.batch import Rejected
from ..store.store import Store

UNDATED = "no time"
FUTURE = "dated in the future"
ANCIENT = f"dated before {EARLIEST.year}, which is how a missing date is often written"
TOO_LATE = (
    "older than the posts that retention removed without a table, so it can't be told from a "
    "repeat: use `moodvane replay` for it, and set `table` under [store] to keep every post"
)

# The furthest that any zone is ahead of UTC.
MOST_HOURS_AHEAD = 14
# A source's clock may be this much out, besides its zone.
CLOCK_ERROR = 5 * MINUTE
ZONE_NAMES = {0: "UTC", 8: "Asia/Shanghai", 9: "Asia/Tokyo"}


def check_dates(
    store: Store, place: str, posts: Sequence[Post]
) -> tuple[list[Post], list[Rejected]]:
    """Leaves out deletes, and splits the rest into those with a possible time and the rejected."""
    now = time.time()
    limit = datetime.fromtimestamp(now + store.settings.future_minutes * MINUTE, UTC)
    dated, wrong = [], []
    for post in posts:
        if post.action == "delete":
            continue
        if post.created_at and EARLIEST <= post.created_at <= limit:
            dated.append(post)
        else:
            wrong.append(post)
    ahead = [
        _hours_ahead(post, now) for post in wrong if post.created_at and post.created_at > limit
    ]
    # The newest of the posts shows the zone: the others were written longer ago.
    zone = max((hours for hours in ahead if hours <= MOST_HOURS_AHEAD), default=None)
    return dated, [rejection(place, post, _reason(post, now, zone)) for post in wrong]


def rejection(lane: str, post: Post, reason: str) -> Rejected:
    place = f"{lane}, post {post.id}" if post.id else lane
    return Rejected(place, reason, msgspec.json.encode(post).decode())


def _hours_ahead(post: Post, now: float) -> int:
    """The zone in which the post's time of day would be about now, in hours ahead of UTC."""
    if not post.created_at:
        return 0
    written = post.created_at.replace(tzinfo=UTC).timestamp()
    return math.ceil((written - now - CLOCK_ERROR) / HOUR)


def _reason(post: Post, now: float, zone: int | None) -> str:
    if not post.created_at:
        return UNDATED
    if post.created_at < EARLIEST:
        return ANCIENT
    if zone is None or _hours_ahead(post, now) > zone:
        return FUTURE
    name = ZONE_NAMES.get(zone, f"Etc/GMT{-zone:+}")
    return f"{FUTURE}: the source's clock seems to be on UTC{zone:+}. If so, set timezone to {name}"
