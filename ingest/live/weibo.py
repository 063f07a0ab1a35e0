"""Polls one of the timelines of Weibo's API."""

from collections.abc import Iterator
from typing import Any

import httpx
import msgspec

from ...core.settings.sources import WeiboSettings, WeiboTimeline
from ...core.source_status import Gap
from ..records import RecordDecoder
from .http import connect, read_token, refusal
from .source import Clock, Interrupted, SourceFailed, Update, post_times

PATHS: dict[WeiboTimeline, str] = {
    "home": "/2/statuses/home_timeline.json",
    "mentions": "/2/statuses/mentions.json",
    "comments": "/2/comments/to_me.json",
    "comment_mentions": "/2/comments/mentions.json",
}
PAGE_SIZE = 100
MAX_PAGES = 20
RATE_LIMITS = (10022, 10023, 10024)
BUSY = (10001, 10002, 10003, 10009, 10010, 10011)


class _Page(msgspec.Struct):
    statuses: list[Any] = []
    comments: list[Any] = []
    error_code: int = 0
    error: str = ""


class _Cursor(msgspec.Struct):
    newest_id: int = 0
    polled_at: float = 0


class WeiboSource:
    platform = "weibo"

    def __init__(self, settings: WeiboSettings, timeline: WeiboTimeline) -> None:
        self.name = f"weibo:{timeline}"
        self._settings, self._path = settings, PATHS[timeline]
        self._decoder = RecordDecoder()

    def check(self) -> None:
        read_token(self._settings.token_env)

    def read(self, cursor: str, clock: Clock) -> Iterator[Update]:
        settings, place = self._settings, msgspec.json.decode(cursor or "{}", type=_Cursor)
        authorization = f"OAuth2 {read_token(settings.token_env)}"
        with connect(settings.url, authorization, settings.silence_seconds) as client:
            while True:
                began = clock.now()
                records, complete = self._since(place, client, clock)
                oldest = began
                for record in sorted(records, key=_id):
                    batch = self._decoder.decode(record, place=self.name)
                    oldest = min([oldest, *post_times(batch)])
                    yield Update(batch)
                gap = Gap(min(place.polled_at, oldest), oldest, "beyond the timeline's reach")
                place = _Cursor(max([place.newest_id, *map(_id, records)]), began)
                cursor = msgspec.json.encode(place).decode()
                yield Update(cursor=cursor, gap=None if complete else gap)
                clock.sleep(settings.poll_seconds)

    def _since(self, place: _Cursor, client: httpx.Client, clock: Clock) -> tuple[list[Any], bool]:
        """The records after the cursor, and whether the timeline reached back that far.

        It pages backwards without since_id, because only meeting a known post shows that none lie
        between.
        """
        records, query = [], {"count": PAGE_SIZE}
        for _ in range(MAX_PAGES if place.polled_at else 1):
            page = self._page(client, query, clock)
            records += [record for record in page if not 0 < _id(record) <= place.newest_id]
            # A pinned old post may head a page, so its end tells how far back it goes.
            last = next(filter(None, map(_id, reversed(page))), 0)
            if not last or last > query.get("max_id", last):
                return records, not (records and place.newest_id)
            if last <= place.newest_id:
                return records, True
            query["max_id"] = last - 1  # It is inclusive.
        return records, not place.polled_at

    def _page(self, client: httpx.Client, query: dict[str, int], clock: Clock) -> list[Any]:
        response = client.get(self._path, params=query)
        try:
            # Not strict: error codes come as numbers or as strings, and an empty timeline as [].
            page = msgspec.json.decode(response.content, type=_Page | list[Any], strict=False)
        except (ValueError, RecursionError):
            page = None
        if isinstance(page, _Page) and page.error_code:
            reason = f"Weibo answered {page.error_code}, {page.error[:200]!r}"
            if page.error_code in RATE_LIMITS:
                raise Interrupted("rate limit", reason)
            if page.error_code in BUSY or response.is_server_error:
                raise Interrupted("server", reason)
            raise SourceFailed(f"{reason}: check the token in {self._settings.token_env}")
        if not response.is_success:
            raise refusal(response.status_code, response.headers, clock)
        if page is None:
            raise Interrupted("server", "the answer was not a timeline")
        return page.statuses + page.comments if isinstance(page, _Page) else page


def _id(record: object) -> int:
    found = record.get("id") if isinstance(record, dict) else None
    return found if isinstance(found, int) else 0
