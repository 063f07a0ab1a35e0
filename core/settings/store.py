"""[store]: where data is kept, and for how long."""

from typing import Annotated

from msgspec import Meta

from .section import Section

Positive = Annotated[float, Meta(gt=0, le=1e6)]


class StoreSettings(Section, frozen=True):
    # A redis://, rediss:// or unix:// URL. Empty: a server of our own, with its files in data_dir.
    redis: str = ""
    data_dir: str = ".moodvane"
    workspace: str = ""

    # Days count back from the stream's own time, not from the clock.
    # How long a post serves as context.
    context_days: Positive = 7
    # How late a post may arrive.
    lateness_days: Positive = 7
    # Stored posts, whichever limit comes first. A replay has only the second.
    post_days: Positive = 30
    max_posts: Annotated[int, Meta(ge=1)] = 2_000_000
    # Rollups by the minute. Hours, days and a replay's minutes are kept for ever.
    minute_days: Positive = 30
    # How far ahead of the clock a post may be dated.
    future_minutes: Positive = 60
