"""What is known of a live source. The runner writes it; the alerter and the dashboard read it."""

from typing import Literal

from msgspec import Struct

SourceState = Literal["connecting", "live", "retrying", "paused", "failed", "stopped"]


class Gap(Struct, frozen=True):
    """A stretch of time, in Unix seconds, from which posts may be missing for good."""

    start: float
    end: float
    reason: str


class SourceStatus(Struct):
    name: str
    # The platform of its posts. Empty where they can be of any.
    platform: str = ""
    state: SourceState = "connecting"
    # Why it is retrying, paused or failed.
    detail: str = ""
    # Where to resume, in the source's own terms. Every post before it is safe.
    cursor: str = ""
    # Wall clock, in Unix seconds, or 0 for never. A keep-alive or an empty poll counts as heard.
    heard_at: float = 0.0
    post_at: float = 0.0
    posts: int = 0
    # Oldest first. An outage that has not ended is not here: it began at `heard_at`.
    gaps: list[Gap] = []
