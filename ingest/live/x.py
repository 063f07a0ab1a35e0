"""X's filtered stream, with outages filled from recent search and a daily cap on billed posts."""

import logging
from collections.abc import Callable, Iterator
from contextlib import suppress

import httpx
import msgspec

from ...core.durations import DAY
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
    post_times,
)
from .x_api import XApi
from .x_cursor import Cursor, Hole
from .x_rules import pack, rules_for

log = logging.getLogger(__name__)

MAX_RULES = 1000
# Posts reach the stream, and then search, some seconds after they are written.
DELAY_SECONDS = 30
SEARCH_RETRY_SECONDS = 60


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
        self._place = msgspec.json.decode(cursor or "{}", type=Cursor)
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
                # The stream can lag behind the clock, so the lines say how far it has got.
                reached = self._place.reached
                times = post_times(batch) if line else [reached + DELAY_SECONDS]
                self._place.reached = min(max([reached, *times]), self._clock.now())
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
        gap = None
        if place.capped:
            # Fetching these now would spend the new day's cap on the old day's posts.
            start = min([place.reached, *(hole.start for hole in place.holes)])
            gap, place.holes = Gap(start, now, "the daily cap was reached"), []
        elif place.reached:
            start = max(place.reached - DELAY_SECONDS, now - self._settings.fill_hours * 3600)
            if place.reached < start:
                gap = Gap(place.reached, start, "the outage was longer than fill_hours")
            if start < now:
                for query in pack(sorted(self._rules.values())):
                    place.add_hole(Hole(start, now, query))
        place.reached = now
        return self._update(Batch(), gap)

    def _streamed(self, line: bytes) -> Batch:
        # A line of any other shape is the decoder's to reject.
        with suppress(ValueError, RecursionError, AttributeError, LookupError, TypeError):
            record = msgspec.json.decode(line)
            self._place.bill(record, self._clock.now())
            ours = [
                str(rule["id"]) in self._rules or rule.get("tag") == self._settings.tag
                for rule in record.get("matching_rules", ())
            ]
            if ours and not any(ours):
                return Batch(ignored=1)  # Another program's rule asked for it.
        return self._decoder.decode(line, place="x")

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
                reason = redact(f"search failed: {error}")
                yield self._update(Batch(), Gap(hole.start, hole.end, reason))
                continue
            self._place.bill(page, now)
            hole.page = page.get("meta", {}).get("next_token", "")
            if not hole.page:
                del holes[0]
            # Pages are newest first; contexts want the order of writing.
            batch = self._decoder.decode(page, place="x search") if page.get("data") else Batch()
            batch.posts.reverse()
            yield self._update(batch)

    def _posts_left(self) -> int:
        return self._settings.max_posts_per_day - self._place.billed_today(self._clock.now())

    def _pause_at_cap(self) -> None:
        if self._posts_left() <= 0:
            reason = "max_posts_per_day was reached; the source resumes at midnight UTC"
            raise Interrupted("paused", reason, wait=DAY - self._clock.now() % DAY)

    def _update(self, batch: Batch, gap: Gap | None = None) -> Update:
        self._place.capped = self._posts_left() <= 0
        return Update(batch, msgspec.json.encode(self._place).decode(), gap)
