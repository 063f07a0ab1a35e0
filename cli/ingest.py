"""moodvane ingest"""

import argparse
import logging
import threading
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

import msgspec
from redis import RedisError
from tqdm import tqdm

from ..core.config import Config
from ..core.errors import MoodvaneError
from ..core.settings.sources import SourceSettings
from ..core.settings.topics import Topic
from ..core.text import printable
from ..ingest.archives import Archives
from ..ingest.backfill import publish_archives
from ..ingest.batch import Batch
from ..ingest.demo import DemoSource
from ..ingest.live import configured_sources, run_sources
from ..ingest.publisher import Publisher
from ..ingest.rejects import RejectLog
from ..store.redis.connection import explain
from .monitoring import start_monitoring, stop_event
from .options import LIVE, add_json_argument, open_store
from .reading import add_reading_arguments, reading_options
from .roles import add_kafka_argument, add_role_arguments, plays_demo, role_config

log = logging.getLogger(__name__)

RETRY_SECONDS = 5


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files", nargs="*", metavar="FILE", help="archives; with none, the configured live sources"
    )
    parser.add_argument("--demo", action="store_true", help="publish the synthetic stream")
    parser.add_argument("--rate", type=float, metavar="N", help="at most N archived posts a second")
    add_kafka_argument(parser)
    add_reading_arguments(parser)
    add_role_arguments(parser)
    add_json_argument(parser)


def run(args: argparse.Namespace) -> None:
    config = role_config(args)
    demo = args.demo or plays_demo(config, args)
    if args.files and demo:
        raise MoodvaneError("give files or the demo, not both: real and synthetic posts would mix")
    if not (args.files or demo or config.sources != SourceSettings()):
        raise MoodvaneError(
            "nothing to publish: give files or --demo, or set [sources] in moodvane.toml "
            "(`moodvane init` writes one)"
        )
    if args.rate is not None and not (args.files and 0 < args.rate < 1e9):
        raise MoodvaneError("--rate takes a number above 0, and applies only to files")
    start_monitoring(args, config, "ingest")
    if args.files:
        _publish_files(args, config, stop_event())
    else:
        _publish_sources(config, demo, stop_event())


def _publish_files(args: argparse.Namespace, config: Config, stop: threading.Event) -> None:
    archives = Archives(args.files, reading_options(args))
    with closing(Publisher(config.kafka, config.kafka.topic)) as publisher:
        data_dir = Path(config.store.data_dir).expanduser()
        data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        job = f"ingest-{archives.fingerprint()[:16]}-{publisher.topic_id[:8]}"
        with (
            RejectLog(data_dir / f"{job}.rejected.jsonl") as rejects,
            tqdm(unit=" posts", unit_scale=True, disable=None, leave=False) as bar,
        ):
            bookmark = data_dir / f"{job}.position"
            counts = publish_archives(
                archives, publisher, rejects, bookmark, stop, args.rate, bar.update
            )
    if args.json:
        more = {
            "rejected_reasons": dict(rejects.reasons),
            "rejected_file": str(rejects.path) if rejects.reasons else None,
            "notes": archives.notes(),
        }
        print(msgspec.json.encode(msgspec.structs.asdict(counts) | more).decode())
        return
    summary = (
        f"Read {counts.read:,} rows: {counts.published:,} published to {config.kafka.topic}, "
        f"{counts.rejected:,} rejected, {counts.ignored:,} ignored."
    )
    print("\n".join(map(printable, [summary, *rejects.summary(), *archives.notes()])))


def _publish_sources(config: Config, demo: bool, stop: threading.Event) -> None:
    """The store holds the sources' cursors, and the topics that their filters follow."""
    with (
        closing(Publisher(config.kafka, config.kafka.topic)) as publisher,
        open_store(config, LIVE) as store,
    ):

        def sink(batch: Batch) -> None:
            publisher.publish(batch.posts)
            if batch.rejected:
                store.health.add_rejects(batch.rejected)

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
