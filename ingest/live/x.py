"""X's filtered stream, with outages filled from recent search and a daily cap on billed posts."""

import logging
from collections.abc import Callable, Iterator
from typing import Any

import httpx
import msgspec

from ...core.logs import redact
from ...core.settings.sources import XSettings
from ...core.source_status import Gap
from ..batch import Batch
from ..records import RecordDecoder
from .http import connect, read_token
from .source import (
    TOPIC_REFRESH_SECONDS,
    Clock,
    CurrentTopics,
    Interrupted,
    SourceFailed,
    Update,
)
from .x_api import XApi
from .x_rules import pack, rules_for

log = logging.getLogger(__name__)

DAY = 86_400
MAX_RULES = 1000
# Posts reach the stream, and then search, some seconds after they are written.
DELAY_SECONDS = 30
SEARCH_RETRY_SECONDS = 60


class _Hole(msgspec.Struct):
    """A stretch that the stream missed, still to be searched."""

    start: float
    end: float
    query: str
    page: str = ""


class _Cursor(msgspec.Struct):
    heard_at: float = 0
    holes: list[_Hole] = []
    day: int = 0
    billed: int = 0
    capped: bool = False

    def add_hole(self, new: _Hole) -> None:
        for hole in self.holes:
            if hole.query == new.query and hole.end >= new.start and not hole.page:
                hole.end = new.end
                return
        self.holes.append(new)


class XSource:
    name = platform = "x"

    def __init__(self, settings: XSettings, topics: CurrentTopics) -> None:
        self._settings, self._topics = settings, topics
        self._rules: dict[str, list[str]] = {}

    def check(self) -> None:
        read_token(self._settings.token_env)

    def read(self, cursor: str, clock: Clock) -> Iterator[Update]:
        settings = self._settings
        authorization = f"Bearer {read_token(settings.token_env)}"
        with connect(settings.url, authorization, settings.silence_seconds) as client:
            session = _Session(XApi(client, settings, clock), settings, cursor, clock)
            yield from session.follow(self._wanted_rules)

    def _wanted_rules(self) -> set[str]:
        known, topics = self._rules, self._topics()
        self._rules = {
            topic.query: known.get(topic.query) or rules_for(topic.query) for topic in topics
        }
        for topic in topics:
            if topic.query not in known and not self._rules[topic.query]:
                log.warning("X can't be asked for this topic's posts", extra={"topic": topic.name})
        rules = {rule for rules in self._rules.values() for rule in rules}
        return rules if len(rules) <= MAX_RULES else set(pack(sorted(rules)))


class _Session:
    """One connection to the stream."""

    def __init__(self, api: XApi, settings: XSettings, cursor: str, clock: Clock) -> None:
        self._api, self._settings, self._clock = api, settings, clock
        self._place = msgspec.json.decode(cursor or "{}", type=_Cursor)
        self._decoder = RecordDecoder()
        self._wanted: set[str] | None = None
        self._rules: dict[str, str] = {}
        self._refresh_at = self._search_at = 0.0

    def follow(self, wanted_rules: Callable[[], set[str]]) -> Iterator[Update]:
        self._pause_at_cap()
        self._refresh(wanted_rules)
        with self._api.stream() as lines:
            yield self._note_outage()
            for line in lines:
                batch = self._streamed(line) if line else Batch()
                # Behind a slow sink the stream lags, so a post's own time says how far we have got.
                times = [post.created_at.timestamp() for post in batch.posts if post.created_at]
                if times or not line:
                    reached = min([self._clock.now(), *times])
                    self._place.heard_at = max(self._place.heard_at, reached)
                yield self._update(batch)
                yield from self._fill()
                self._pause_at_cap()
                if self._clock.now() >= self._refresh_at:
                    self._refresh(wanted_rules)

    def _refresh(self, wanted_rules: Callable[[], set[str]]) -> None:
        self._refresh_at = self._clock.now() + TOPIC_REFRESH_SECONDS
        if (wanted := wanted_rules()) != self._wanted:
            self._wanted, self._rules = wanted, self._api.set_rules(wanted)
        if not self._rules:
            reason = "X needs a topic that names a word, a hashtag or an author"
            raise Interrupted("paused", reason, wait=2 * TOPIC_REFRESH_SECONDS)

    def _note_outage(self) -> Update:
        place, now = self._place, self._clock.now()
        gap, start = None, place.heard_at - DELAY_SECONDS
        if place.capped:
            # Fetching it now would spend the new day's cap on the old day's posts.
            gap = Gap(place.heard_at, now, "the daily cap was reached")
        elif place.heard_at:
            reach = now - self._settings.fill_hours * 3600
            if place.heard_at < reach:
                gap = Gap(place.heard_at, reach, "the outage was longer than fill_hours")
            if reach < now:
                for query in pack(sorted(self._rules.values())):
                    place.add_hole(_Hole(max(start, reach), now, query))
        place.heard_at = now
        return self._update(Batch(), gap)

    def _streamed(self, line: bytes) -> Batch:
        try:
            record = msgspec.json.decode(line)
            matched = {rule["id"] for rule in record.get("matching_rules", ())}
        except (ValueError, RecursionError, AttributeError, LookupError, TypeError):
            return self._decoder.decode(line, place="x")
        self._bill(record)
        if matched and matched.isdisjoint(self._rules):
            return Batch(ignored=1)  # Another program's rule asked for it.
        return self._decoder.decode(record, place="x")

    def _fill(self) -> Iterator[Update]:
        holes, now = self._place.holes, self._clock.now()
        while holes and now >= max(holes[0].end + DELAY_SECONDS, self._search_at):
            if (left := self._posts_left()) <= 0:
                return
            hole = holes[0]
            try:
                page = self._api.search(hole.query, hole.start, hole.end, hole.page, left)
            except (Interrupted, httpx.RequestError):
                self._search_at = now + SEARCH_RETRY_SECONDS
                return
            except SourceFailed as error:
                del holes[0]
                yield self._update(
                    Batch(), Gap(hole.start, hole.end, redact(f"search failed: {error}"))
                )
                continue
            self._bill(page)
            hole.page = page.get("meta", {}).get("next_token", "")
            if not hole.page:
                del holes[0]
            # Pages are newest first; contexts want the order of writing.
            batch = self._decoder.decode(page, place="x search") if page.get("data") else Batch()
            batch.posts.reverse()
            yield self._update(batch)

    def _bill(self, answer: dict[str, Any]) -> None:
        """Counts every post that X sends, repeats and included ones too, so as to err high."""
        self._posts_left()
        data, includes = answer.get("data"), answer.get("includes") or {}
        self._place.billed += len(data) if isinstance(data, list) else bool(data)
        self._place.billed += len(includes.get("tweets") or includes.get("posts") or ())

    def _posts_left(self) -> int:
        if (day := int(self._clock.now() // DAY)) != self._place.day:
            self._place.day, self._place.billed = day, 0
        return self._settings.max_posts_per_day - self._place.billed

    def _pause_at_cap(self) -> None:
        if self._posts_left() <= 0:
            reason = "max_posts_per_day was reached; the source resumes at midnight UTC"
            raise Interrupted("paused", reason, wait=DAY - self._clock.now() % DAY)

    def _update(self, batch: Batch, gap: Gap | None = None) -> Update:
        self._place.capped = self._posts_left() <= 0
        return Update(batch, msgspec.json.encode(self._place).decode(), gap)
