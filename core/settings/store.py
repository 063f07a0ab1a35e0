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

    # Where posts are kept: a folder that every role shares, or s3://BUCKET/PREFIX. Empty: in
    # data_dir with the embedded server, and otherwise only in Redis.
    table: str = ""

    # Days count back from the stream's own time, not from the clock.
    # How long a post serves as context.
    context_days: Positive = 7
    # How long a late post can count its author and its copies exactly. With no table, also the
    # least time for which a post is known again.
    lateness_days: Positive = 7
    # Stored posts, whichever limit comes first. A replay has only the second. Unset, a table keeps
    # every post, and Redis alone keeps those of retention.py's limits.
    post_days: Positive | None = None
    max_posts: Annotated[int, Meta(ge=1)] | None = None
    # Rollups by the minute. Hours, days and a replay's minutes are kept for ever. Unset: 30 days,
    # though a workspace with a table keeps them all until it is itself that old.
    minute_days: Positive | None = None
    # How far ahead of the clock a post may be dated.
    future_minutes: Positive = 60
