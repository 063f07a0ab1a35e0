"""The Kafka worker: read a batch, commit it, and after a failure return to the stored position."""

import logging
import os
import socket
import threading
import time
from contextlib import closing, suppress

from kafka.errors import RetriableError
from redis import OutOfMemoryError, RedisError

from ..core import metrics
from ..core.config import Config
from ..ingest.kafka import explained
from ..store.disk.folder import TableError
from ..store.redis.connection import explain
from ..store.redis.transaction import Conflict
from ..store.redis.workspace import Kind
from ..store.store import Store
from .kafka_feed import Feed
from .kafka_watermark import Watermark
from .pipeline import Fenced, Pipeline
from .topic_backfill import sync_topics

log = logging.getLogger(__name__)

REVIEW_SECONDS = 1
RETRY_SECONDS = 1
NO_TABLE = (
    "no table is set, so posts are kept only in Redis, up to post_days and max_posts, and older "
    "ones are rejected: set `table` under [store] to keep every post"
)


def consume(
    config: Config, store: Store, pipeline: Pipeline, stop: threading.Event, kind: Kind = "live"
) -> None:
    """Runs until `stop` is set. It outlasts any outage of Kafka or Redis."""

    def start_workspace() -> None:
        store.start(kind)
        sync_topics(store, config.topics, lambda: pipeline.scorer)
        pipeline.upkeep.start()

    with explained(config.kafka), closing(Feed(config.kafka, store)) as feed:
        start_workspace()
        if not store.folder():
            log.warning(NO_TABLE)
        watermark, reviewed_at = Watermark(), 0.0
        while not stop.is_set():
            try:
                if feed.member.must_seek and not store.lanes():
                    start_workspace()  # Redis may have come back empty
                if deliveries := feed.read():
                    pipeline.process(deliveries)
                    if feed.produced_at:
                        metrics.LATENCY.observe(time.time() - feed.produced_at)
                if time.monotonic() >= reviewed_at + REVIEW_SECONDS:
                    _review(feed, watermark, store, pipeline)
                    reviewed_at = time.monotonic()
            except Fenced:
                _go_back(feed, "fenced", "the stored position is not the one this batch began at")
            except RedisError as error:
                _go_back(feed, "redis", explain(error))
                if isinstance(error, OutOfMemoryError):
                    # Sealing and expiry make room.
                    with suppress(RedisError):
                        pipeline.upkeep.run()
                stop.wait(RETRY_SECONDS)
            except (TableError, Conflict) as error:
                _go_back(feed, "table", str(error))
                stop.wait(RETRY_SECONDS)
            except RetriableError as error:
                _go_back(feed, "kafka", f"Kafka doesn't answer: {error}")
                stop.wait(RETRY_SECONDS)


def _review(feed: Feed, watermark: Watermark, store: Store, pipeline: Pipeline) -> None:
    """Moves the watermark and reports. It needs both servers, so it is the health check too."""
    progress = feed.progress()
    pipeline.advance(watermark.update(list(progress.values()), time.monotonic()))
    lags = {number: progress[number].lag for number in feed.member.assigned()}
    metrics.LAG.clear()
    for number, lag in lags.items():
        metrics.LAG.labels(number).set(lag)
    name = f"{socket.gethostname()}:{os.getpid()}"
    store.health.report("worker", name, lag=sum(lags.values()), partitions=len(lags))
    feed.member.show_progress()
    metrics.alive("worker")


def _go_back(feed: Feed, cause: str, reason: str) -> None:
    log.warning("going back to the stored position", extra={"reason": reason})
    metrics.RETRIES.labels(cause).inc()
    feed.rewind()
