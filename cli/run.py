"""moodvane run"""

import argparse
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

from ..alerts.channels import check_channels
from ..alerts.service import run_alerter
from ..core.config import Config
from ..core.errors import MoodvaneError
from ..core.settings.sources import SourceSettings
from ..dashboard.server import serve
from ..ingest.live import configured_sources
from ..ingest.live.source import Source
from ..store.redis.workspace import Kind
from ..store.store import Store
from ..worker.embedded import follow
from ..worker.pipeline import Pipeline
from ..worker.topic_backfill import sync_topics
from .dashboard import add_dashboard_options, dashboard_config
from .monitoring import add_monitoring_arguments, start_monitoring, stop_event
from .options import (
    add_model_argument,
    add_store_arguments,
    add_topic_argument,
    load_scorer,
    open_store,
    read_config,
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_topic_argument(parser)
    add_monitor_arguments(parser)


def add_monitor_arguments(parser: argparse.ArgumentParser) -> None:
    add_model_argument(parser)
    add_store_arguments(parser)
    add_dashboard_options(parser)
    parser.add_argument("--no-dashboard", action="store_true", help="don't serve the dashboard")
    add_monitoring_arguments(parser)


def run(args: argparse.Namespace) -> None:
    config = read_config(args)
    if config.sources == SourceSettings():
        raise MoodvaneError(
            "no live source is set: `moodvane init` writes a moodvane.toml that shows how to add "
            "one under [sources], and `moodvane demo` needs none"
        )
    check_channels(config.alerts)

    def sources(store: Store) -> Sequence[Source]:
        return configured_sources(config.sources, lambda: [one.topic for one in store.topics.all()])

    monitor(args, config, "live", sources)


def monitor(
    args: argparse.Namespace,
    config: Config,
    kind: Kind,
    sources: Callable[[Store], Sequence[Source]],
) -> None:
    """Sources, worker, alerter and dashboard, until Ctrl-C or until the worker or alerter fails."""
    config = dashboard_config(config, args)
    start_monitoring(args, config, "worker", "alerter")
    with ExitStack() as stack:
        stop = stop_event()
        store = stack.enter_context(open_store(config, kind, pipeline=True))
        store.start(kind)
        sync_topics(store, config.topics)
        pipeline = Pipeline(store, load_scorer(config))

        threads = stack.enter_context(ThreadPoolExecutor())
        stack.callback(stop.set)
        # The worker starts first, so that the charts fill while the dashboard loads.
        loops = [threads.submit(follow, pipeline, sources(store), stop)]
        if not args.no_dashboard:
            server = stack.enter_context(serve(config, store.url, store.name, not args.no_browser))
            config = server.config
            print(f"Dashboard: {server.url} (Ctrl-C stops it)", file=sys.stderr)
        loops.append(threads.submit(run_alerter, store, config, stop, notify=kind == "live"))
        for loop in loops:
            loop.add_done_callback(lambda _: stop.set())
        for loop in loops:
            loop.result()
