"""Membership of the consumer group: which partitions are ours, and their records."""

from collections import defaultdict
from typing import Any, NamedTuple

from kafka import ConsumerRebalanceListener, KafkaConsumer, TopicPartition
from kafka.errors import NoOffsetForPartitionError

from ..core.settings.kafka import KafkaSettings
from ..ingest.kafka import client_options

FULL_BATCH = 5_000
# Small fetches keep the partitions abreast, so that a reply seldom overtakes its parent.
PARTITION_BYTES = 128 * 1024
# A trickle is gathered for this long, since a batch has a fixed cost.
GATHER_MS = 100
POLL_MS = 1_000
ASK_MS = 3_000


class Fetched(NamedTuple):
    records: list[Any]
    # Further on than the last record, where a transaction has left its marks.
    next_offset: int


class Member(ConsumerRebalanceListener):  # type: ignore[misc]
    """It reads only from where it is told to: never from offsets that Kafka remembers."""

    def __init__(self, settings: KafkaSettings) -> None:
        self._topic = settings.topic
        # While this is set, positions are not to be trusted, and polls give nothing.
        self.must_seek = True
        self._consumer = KafkaConsumer(
            **client_options(settings),
            group_id=settings.group,
            session_timeout_ms=settings.session_seconds * 1000,
            heartbeat_interval_ms=min(1000, settings.session_seconds * 300),
            enable_auto_commit=False,
            auto_offset_reset="none",
            allow_auto_create_topics=False,
            isolation_level="read_committed",
            max_poll_records=2 * FULL_BATCH,
            max_partition_fetch_bytes=PARTITION_BYTES,
            fetch_min_bytes=PARTITION_BYTES // 2,
            fetch_max_wait_ms=GATHER_MS,
            metadata_max_age_ms=30_000,
            metrics_enabled=False,
        )
        self._consumer.subscribe([settings.topic], listener=self)

    def on_partitions_assigned(self, assigned: object) -> None:
        self.must_seek = True

    def on_partitions_revoked(self, revoked: object) -> None:
        """Nothing to hand over: each batch was committed before the next poll."""

    def assigned(self) -> list[int]:
        return sorted(one.partition for one in self._consumer.assignment())

    def seek(self, offsets: dict[int, int]) -> None:
        for partition, offset in offsets.items():
            self._consumer.seek(TopicPartition(self._topic, partition), offset)
        self.must_seek = False

    def poll(self) -> dict[int, Fetched]:
        """With a backlog, it fetches until the batch is full, however few partitions we have."""
        records: defaultdict[TopicPartition, list[Any]] = defaultdict(list)
        while True:
            try:
                more = self._consumer.poll(GATHER_MS if records else POLL_MS)
            except NoOffsetForPartitionError:
                self.must_seek = True
            if self.must_seek:
                return {}
            for one, found in more.items():
                records[one] += found
            behind = any(
                found[-1].offset + 1 < self._consumer.highwater(one) for one, found in more.items()
            )
            if not behind or sum(map(len, records.values())) >= FULL_BATCH:
                break
        return {
            one.partition: Fetched(records[one], self._consumer.position(one, ASK_MS))
            for one in self._consumer.assignment()
        }

    def first_offsets(self) -> dict[int, int]:
        return _by_number(self._consumer.beginning_offsets(self._partitions(), ASK_MS))

    def end_offsets(self) -> dict[int, int]:
        """Of every partition, ours or not."""
        return _by_number(self._consumer.end_offsets(self._partitions(), ASK_MS))

    def show_progress(self) -> None:
        """Tells Kafka too, only so that its own tools can show the group's lag."""
        if not self.must_seek:
            self._consumer.commit_async()

    def close(self) -> None:
        self._consumer.close(autocommit=False, timeout_ms=ASK_MS)

    def _partitions(self) -> list[TopicPartition]:
        numbers = self._consumer.partitions_for_topic(self._topic)
        return [TopicPartition(self._topic, number) for number in numbers]


def _by_number(offsets: dict[TopicPartition, int]) -> dict[int, int]:
    return {one.partition: offset for one, offset in offsets.items()}
