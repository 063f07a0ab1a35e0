"""Putting posts on a Kafka topic."""

import logging
from collections.abc import Sequence
from contextlib import suppress

import msgspec
from kafka import KafkaProducer
from kafka.errors import KafkaTimeoutError

from ..core import metrics
from ..core.post import Post, post_key
from ..core.settings.kafka import KafkaSettings
from .kafka import client_options, ensure_topic, explained

log = logging.getLogger(__name__)

# kafka-python queues without limit while the broker is down, so we wait after this many.
MAX_IN_FLIGHT = 2_000
WARN_SECONDS = 10


class Publisher:
    """Publishes one JSON post a record, keyed by its identity, so copies meet at one worker."""

    def __init__(self, settings: KafkaSettings, topic: str) -> None:
        self.settings, self.topic = settings, topic
        self.topic_id = ensure_topic(settings, topic)
        with explained(settings):
            self._producer = KafkaProducer(
                **client_options(settings),
                compression_type="lz4",
                batch_size=256 * 1024,
                linger_ms=1000,  # never waited for: every publish ends with a flush
                delivery_timeout_ms=2**31 - 1,
                allow_auto_create_topics=False,
                metrics_enabled=False,
            )

    def publish(self, posts: Sequence[Post]) -> None:
        """Sends the posts, and returns once Kafka has them all. While it is down, this waits."""
        with explained(self.settings):
            for start in range(0, len(posts), MAX_IN_FLIGHT):
                self._send(posts[start : start + MAX_IN_FLIGHT])

    def close(self) -> None:
        # Whatever is left was interrupted, and never reported as published.
        with suppress(KafkaTimeoutError):
            self._producer.close(timeout=1)

    def _send(self, posts: Sequence[Post]) -> None:
        partitions = len(self._producer.partitions_for(self.topic))
        sends = [
            # The key is a hash already: the library would hash it again, in pure Python.
            self._producer.send(
                self.topic,
                msgspec.json.encode(post),
                key=key.hex().encode(),
                partition=int.from_bytes(key) % partitions,
            )
            for post, key in zip(posts, map(post_key, posts), strict=True)
        ]
        while not self._flushed():
            log.warning("waiting for Kafka", extra={"servers": self.settings.servers})
        for send in sends:
            send.get()  # a flush doesn't raise for a record that was refused
        metrics.PUBLISHED.labels(self.topic).inc(len(posts))

    def _flushed(self) -> bool:
        try:
            self._producer.flush(WARN_SECONDS)
        except KafkaTimeoutError:
            return False
        return True
