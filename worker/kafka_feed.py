"""This worker's share of the topic, as deliveries that go on from the store's positions.

Redis is the one authority on positions, since they change in the same script as the counts.
"""

import logging
import time
from typing import Any

from kafka.errors import LogTruncationError, OffsetOutOfRangeError

from ..core import metrics
from ..core.settings.kafka import KafkaSettings
from ..core.source_status import Gap
from ..ingest.kafka import ensure_topic
from ..ingest.records import RecordDecoder
from ..store.redis.positions import Lane
from ..store.store import Store
from .kafka_member import Member
from .kafka_watermark import Progress
from .pipeline import Delivery

log = logging.getLogger(__name__)


class Feed:
    def __init__(self, settings: KafkaSettings, store: Store) -> None:
        self._settings, self._store = settings, store
        self._decoder = RecordDecoder()
        self._topic_id = self._identify_topic()
        self.member = Member(settings)
        # By partition: the position that we believe the store to hold.
        self._stored: dict[int, int | None] = {}
        # Partitions whose log lost its end, so that offsets we have read now name other records.
        self._cut: set[int] = set()
        # Why a partition has a gap, and since when. It ends at the next post.
        self._gaps: dict[int, tuple[str, float | None]] = {}
        # When the oldest record of the latest read was produced.
        self.produced_at: float | None = None

    def read(self) -> list[Delivery]:
        """The next batch. Commit it before reading again, or else call `rewind`."""
        if self.member.must_seek:
            self._seek()
        try:
            fetched = self.member.poll()
        except (OffsetOutOfRangeError, LogTruncationError) as error:
            self._cut.update(one.partition for one in getattr(error, "divergent_offsets", ()))
            self._topic_id = self._identify_topic()
            self.rewind()
            return []
        stamps = [records[0].timestamp / 1000 for records, _ in fetched.values() if records]
        self.produced_at = min(stamps, default=None)
        return [
            self._deliver(partition, records, end)
            for partition, (records, end) in fetched.items()
            if records or end != self._stored[partition]
        ]

    def rewind(self) -> None:
        self.member.must_seek = True

    def close(self) -> None:
        self.member.close()

    def progress(self) -> dict[int, Progress]:
        """Of every partition, ours or not."""
        # In this order, so that a record which arrives in between counts as waiting.
        lanes, ends = self._store.lanes(), self.member.end_offsets()
        found = {}
        for partition, end in ends.items():
            lane = lanes.get(self._lane(partition), Lane())
            found[partition] = Progress(lane.watermark, abs(end - (lane.position or 0)))
            # A Redis that lost its last writes must be noticed even if no more records come.
            if lane.position != self._stored.get(partition, lane.position):
                self.rewind()
        return found

    def _lane(self, partition: int) -> str:
        return f"{self._settings.topic}/{partition}/{self._topic_id}"

    def _identify_topic(self) -> str:
        """A topic that was deleted and made again starts its offsets afresh, under a new id."""
        return ensure_topic(self._settings, self._settings.topic)

    def _seek(self) -> None:
        lanes = self._store.lanes()
        firsts, ends = self.member.first_offsets(), self.member.end_offsets()
        self._stored, offsets = {}, {}
        for partition in self.member.assigned():
            lane = lanes.get(self._lane(partition), Lane())
            self._stored[partition] = stored = lane.position
            offsets[partition] = first = firsts[partition]
            if stored is None:
                continue
            if stored < first:
                reason = f"Kafka deleted {first - stored:,} records before they were read"
                self._gaps[partition] = reason, lane.watermark
                metrics.MISSED.inc(first - stored)
            elif stored > ends[partition] or partition in self._cut:
                # Copies are counted once, so reading it all again is safe.
                log.error("Kafka lost the end of a log", extra={"partition": partition})
            else:
                offsets[partition] = stored
        self._cut.clear()
        self.member.seek(offsets)
        if offsets:
            log.info("reading", extra={"topic": self._settings.topic, "offsets": offsets})

    def _deliver(self, partition: int, records: list[Any], end: int) -> Delivery:
        rejected, ignored = [], 0
        posts = self._decoder.own_posts([record.value or b"" for record in records])
        if posts is None:
            posts = []
            for record in records:
                place = f"{record.topic}/{partition}@{record.offset}"
                batch = self._decoder.decode(record.value or b"", place=place)
                posts += batch.posts
                rejected += batch.rejected
                ignored += batch.ignored
        if partition in self._gaps:
            reason, since = self._gaps.pop(partition)
            times = (post.created_at.timestamp() for post in posts if post.created_at)
            until = next(times, time.time())
            log.error(reason, extra={"partition": partition})
            self._store.health.add_gap(Gap(min(since or until, until), until, reason))
        start, self._stored[partition] = self._stored[partition], end
        return Delivery(self._lane(partition), posts, rejected, ignored, start, end)
