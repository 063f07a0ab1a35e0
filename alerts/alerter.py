"""Feeds each topic's rollups to its detectors, and stores the incidents.

Detectors learn only from settled minutes, which late posts can no longer change. Live, the minutes
since then are judged again on every check, by copies of the detectors.

What they have learned, the incidents and their messages are stored in one transaction, which fails
if another alerter got there first. So a kill loses nothing, and two alerters double nothing.
"""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from os import urandom

import msgspec
from msgspec import Struct, field

from ..core.config import Config
from ..core.durations import DAY, HOUR, MINUTE
from ..core.incident import Incident
from ..store.redis.incidents import Incidents
from ..store.redis.outbox import Outbox
from ..store.redis.topics import ALL_POSTS
from ..store.redis.transaction import Conflict
from ..store.store import Store
from .announcing import announce
from .detector_state import DetectorState, judge_days
from .feed import minute_buckets
from .silences import Silences

# A long stretch is read in spans that grow and shrink to hold about this many buckets.
BUCKETS_A_READ = 200_000
# Sources get this long after the alerter starts before any can be called silent.
GRACE_SECONDS = 2 * MINUTE


class AlerterState(Struct):
    silences: Silences
    topics: DetectorState = field(default_factory=DetectorState)
    settled: float | None = None


class Alerter:
    def __init__(self, store: Store, config: Config, notify: bool = False) -> None:
        self._store, self._settings, self._incidents = store, config.alerts, Incidents(store)
        self._channels = config.alerts.channels if notify else ()
        self._memory: AlerterState | None = None
        self._version: bytes | None = None
        self._judged: object = None
        self._started: float | None = None
        self._span: float = HOUR

    def check(self, until: float) -> None:
        """Judges a replay up to this time, before which all of its posts are in."""
        with self._recalled() as memory:
            self._settle(memory, until, archive=True)

    def finish(self) -> None:
        """Judges the rest of a replay that has ended."""
        status = self._store.status()
        if status.first is None or status.newest is None:
            return
        self.check(status.newest + MINUTE)
        if status.date_only == status.counts.accepted:
            with self._recalled() as memory:
                self._commit(memory, judge_days(self._store, status.first, status.newest + 1))

    def check_live(self, now: float) -> None:
        with self._recalled() as memory:
            status = self._store.status()
            self._listen(memory, status.counts.accepted, now)
            if status.first is None or status.newest is None:
                return
            # Event time stands still when no posts come: a crawler may yet deliver that stretch.
            reached = min(status.newest, status.complete_until or status.first)
            news = status.counts, reached, self._store.topics.current()
            if news != self._judged:
                self._settle(memory, reached - self._settings.late_minutes * MINUTE)
                start = _minute(status.first) if memory.settled is None else memory.settled
                end = _minute(min(status.newest, reached + DAY)) + MINUTE
                found = memory.topics.preview(self._store, start, end, reached, now)
                self._commit(memory, found)
                self._judged = news

    def _listen(self, memory: AlerterState, accepted: int, now: float) -> None:
        silences, sources = memory.silences, self._store.sources()
        silences.least = self._settings.silence_minutes * MINUTE
        silences.listen(sources, accepted, now)
        self._started = self._started or now
        if now - self._started >= min(GRACE_SECONDS, silences.least):
            self._commit(memory, silences.live(sources, now))

    def _settle(self, memory: AlerterState, until: float, archive: bool = False) -> None:
        first, until = self._store.status().first, _minute(until)
        if first is None:
            return
        start = _minute(first) if memory.settled is None else memory.settled
        self._commit(memory, memory.topics.follow_changes(self._store, start))
        while start < until:
            end = min(until, start + self._span)
            buckets = minute_buckets(self._store, start, end)
            changed = memory.topics.learn(self._store, buckets, start, end)
            if archive:
                heard = (one.time for one in buckets[ALL_POSTS] if one.folded)
                changed += memory.silences.in_archive(heard)
            memory.settled = start = end
            self._commit(memory, changed, learned=True)
            few = sum(map(len, buckets.values())) < BUCKETS_A_READ
            self._span = min(self._span * 2, 64 * DAY) if few else _minute(self._span / 2) + MINUTE

    @contextmanager
    def _recalled(self) -> Iterator[AlerterState]:
        """Yields the alerter's state. A failure drops it, since it may be ahead of the store."""
        memory, self._memory = self._memory, None
        if memory is None or self._version != self._incidents.memory_version():
            (self._version, stored), self._judged = self._incidents.memory(), None
            memory = (
                msgspec.msgpack.decode(stored, type=AlerterState)
                if stored
                else AlerterState(Silences(self._settings.silence_minutes * MINUTE))
            )
        with suppress(Conflict):
            yield memory
            self._memory = memory

    def _commit(
        self, memory: AlerterState, touched: Sequence[Incident], learned: bool = False
    ) -> None:
        stored = {one.id: one for one in self._incidents.get([one.id for one in touched])}
        muted = self._incidents.mutes() if touched else {}
        changed, deliveries = [], []
        for incident in touched:
            before = stored.get(incident.id)
            incident.acknowledged = before is not None and before.acknowledged
            deliveries += announce(incident, before is None, muted, self._channels, time.time())
            if incident != before:
                changed.append(incident)
        if changed or learned:
            transaction, version = self._store.transaction(), urandom(8)
            encoded = msgspec.msgpack.encode(memory)
            self._incidents.save_memory(transaction, self._version, version, encoded)
            self._incidents.save(transaction, changed)
            Outbox(self._store).add(transaction, deliveries)
            transaction.commit()
            self._version = version


def _minute(seconds: float) -> float:
    return seconds // MINUTE * MINUTE
