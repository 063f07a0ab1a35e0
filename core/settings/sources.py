"""[sources]: the live sources. Each is on once its table is there, even an empty one."""

from typing import Annotated, Literal

from msgspec import Meta, field

from ..durations import DAY
from .section import Section

Seconds = Annotated[float, Meta(gt=0, le=DAY)]
HttpUrl = Annotated[str, Meta(pattern=r"^https?://\S+$")]
WeiboTimeline = Literal["home", "mentions", "comments", "comment_mentions"]


class XSettings(Section, frozen=True):
    # The environment variable that holds the app's bearer token.
    token_env: str = "X_BEARER_TOKEN"
    # X bills each post. Past this many in a UTC day, the source pauses until the next.
    max_posts_per_day: Annotated[int, Meta(ge=1)] = 2000
    # How much of an outage is fetched afterwards. Search reaches back seven days.
    fill_hours: Annotated[float, Meta(ge=0, le=160)] = 24
    # Marks our stream rules. Rules with any other tag are never touched.
    tag: Annotated[str, Meta(min_length=1)] = "moodvane"
    # X sends a keep-alive every 20 seconds.
    silence_seconds: Seconds = 30
    url: HttpUrl = "https://api.x.com"


class WeiboSettings(Section, frozen=True):
    # The environment variable that holds the OAuth access token.
    token_env: str = "WEIBO_ACCESS_TOKEN"
    timelines: Annotated[frozenset[WeiboTimeline], Meta(min_length=1)] = frozenset(
        {"home", "mentions"}
    )
    poll_seconds: Seconds = 120
    silence_seconds: Seconds = 30
    url: HttpUrl = "https://api.weibo.com"


class BlueskySettings(Section, frozen=True):
    # Jetstream sends the whole network. Unless this is set, posts of no topic are dropped.
    keep_all: bool = False
    silence_seconds: Seconds = 30
    url: Annotated[str, Meta(pattern=r"^wss?://[^\s?]+$")] = (
        "wss://jetstream1.us-east.bsky.network/subscribe"
    )


class FileSettings(Section, frozen=True):
    # A file, a folder or a glob that a crawler writes.
    path: Annotated[str, Meta(min_length=1)]
    poll_seconds: Seconds = 2
    # As the options of `moodvane replay`.
    map: dict[str, str] = field(default_factory=dict)
    timezone: str = ""
    encoding: str = ""
    date_order: Literal["", "dmy", "mdy", "ymd"] = ""
    platform: str = ""


class SourceSettings(Section, frozen=True):
    x: XSettings | None = None
    weibo: WeiboSettings | None = None
    bluesky: BlueskySettings | None = None
    files: tuple[FileSettings, ...] = ()
