"""Puts archives, live sources or the demo stream on Kafka."""

import logging
import threading
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path

from redis import RedisError

from ..core.config import Config
from ..core.settings.topics import Topic
from ..ingest.archives import Archives
from ..ingest.backfill import Published, publish_archives
from ..ingest.batch import Batch
from ..ingest.demo import DemoSource
from ..ingest.live import configured_sources, run_sources
from ..ingest.publisher import Publisher
from ..ingest.rejects import RejectLog
from ..store.redis.connection import explain
from ..worker.rejections import RejectionLog
from .opening import LIVE, open_store

log = logging.getLogger(__name__)

RETRY_SECONDS = 5


def publish_files(
    archives: Archives,
    config: Config,
    stop: threading.Event,
    rate: float | None,
    progress: Callable[[int], object],
) -> tuple[Published, RejectLog]:
    """Publishes archives in time order, going on where an earlier run stopped."""
    with closing(Publisher(config.kafka, config.kafka.topic)) as publisher:
        data_dir = Path(config.store.data_dir).expanduser()
        data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        job = f"ingest-{archives.fingerprint()[:16]}-{publisher.topic_id[:8]}"
        with RejectLog(data_dir / f"{job}.rejected.jsonl") as rejects:
            bookmark = data_dir / f"{job}.position"
            counts = publish_archives(archives, publisher, rejects, bookmark, stop, rate, progress)
    return counts, rejects


def publish_sources(config: Config, demo: bool, stop: threading.Event) -> None:
    """Publishes until `stop` is set. The store holds the sources' cursors, and their topics."""
    with (
        closing(Publisher(config.kafka, config.kafka.topic)) as publisher,
        open_store(config, LIVE) as store,
    ):
        rejections = RejectionLog(store)

        def sink(batch: Batch) -> None:
            publisher.publish(batch.posts)
            if batch.rejected:
                store.health.add_rejects(batch.rejected)
                rejections.report(batch.rejected)

        def topics() -> Sequence[Topic]:
            # Until a worker has started, the store has none.
            return [tracked.topic for tracked in store.topics.all()] or config.topics

        store.ping()
        while not stop.is_set():
            sources = [DemoSource()] if demo else configured_sources(config.sources, topics)
            log.info("publishing", extra={"sources": [source.name for source in sources]})
            try:
                run_sources(sources, sink, store, stop)
            except RedisError as error:
                log.warning("going back to the stored cursors", extra={"reason": explain(error)})
                stop.wait(RETRY_SECONDS)
