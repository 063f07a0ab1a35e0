"""Bluesky's Jetstream: every new post of the network, over a WebSocket that needs no key."""

from collections.abc import Callable, Iterator
from urllib.parse import urlencode

import httpx
import msgspec
from websockets.exceptions import InvalidStatus, WebSocketException
from websockets.sync.client import connect

from ...core.matcher import Matcher
from ...core.post import Post
from ...core.settings.sources import BlueskySettings
from ...core.source_status import Gap
from ..limits import MAX_RECORD_BYTES
from ..records import RecordDecoder
from .http import refusal
from .source import (
    TOPIC_REFRESH_SECONDS,
    Clock,
    CurrentTopics,
    Interrupted,
    SourceFailed,
    Update,
)

# A resume can drop the events next to its cursor.
REWIND_SECONDS = 5
# The network is never quiet this long, so a longer jump means events that are gone.
GAP_SECONDS = 60


class _Event(msgspec.Struct):
    time_us: int


class BlueskySource:
    """Reads the posts of Jetstream. Its cursor is the time of the last event, in microseconds."""

    name = platform = "bluesky"

    def __init__(self, settings: BlueskySettings, topics: CurrentTopics) -> None:
        self._settings, self._topics = settings, topics

    def check(self) -> None:
        """Checks nothing, since Jetstream needs no key."""

    def read(self, cursor: str, clock: Clock) -> Iterator[Update]:
        decoder, refresh_at = RecordDecoder(), 0.0
        resumed_from = int(cursor or 0) / 1e6
        for message in self._messages(cursor, clock):
            if clock.now() >= refresh_at:
                wanted, refresh_at = self._filter(), clock.now() + TOPIC_REFRESH_SECONDS
            update = Update(decoder.decode(message, place=self.name))
            update.batch.posts = list(filter(wanted, update.batch.posts))
            try:
                time_us = msgspec.json.decode(message, type=_Event).time_us
            except (ValueError, RecursionError):
                yield update
                continue
            if resumed_from and time_us / 1e6 > resumed_from + GAP_SECONDS:
                update.gap = Gap(resumed_from, time_us / 1e6, "Jetstream no longer had these posts")
            update.cursor, resumed_from = str(time_us), 0
            yield update

    def _messages(self, cursor: str, clock: Clock) -> Iterator[str | bytes]:
        query = {"wantedCollections": "app.bsky.feed.post", "maxMessageSizeBytes": MAX_RECORD_BYTES}
        if cursor:
            query["cursor"] = int(cursor) - REWIND_SECONDS * 1_000_000
        url, silence = f"{self._settings.url}?{urlencode(query)}", self._settings.silence_seconds
        try:
            # No pings: their answers would queue behind the posts while we catch up.
            with connect(
                url,
                open_timeout=silence,
                close_timeout=min(silence, 1),
                ping_interval=None,
                max_size=MAX_RECORD_BYTES,
            ) as socket:
                while True:
                    yield socket.recv(silence, decode=False)
        except InvalidStatus as error:
            status, headers = error.response.status_code, error.response.headers
            if status in (401, 403, 404):
                raise SourceFailed(f"refused with HTTP {status}: check the url") from error
            raise refusal(status, httpx.Headers(list(headers.raw_items())), clock) from error
        except TimeoutError as error:
            raise Interrupted("network", f"nothing came for {silence:g} seconds") from error
        except (WebSocketException, OSError) as error:
            raise Interrupted("network", str(error)) from error

    def _filter(self) -> Callable[[Post], bool]:
        topics = self._topics()
        if self._settings.keep_all or not topics:
            return lambda post: True
        # These are known only once a post is scored.
        matcher = Matcher([topic.query for topic in topics], unknown=("lang", "genre", "emotion"))
        # Only the store knows which posts a reply, an edit or a delete is about.
        replies = any(topic.replies for topic in topics)

        def wanted(post: Post) -> bool:
            if post.action != "create" or (replies and post.kind == "reply"):
                return True
            return any(matcher.match([post], ()))

        return wanted
