"""Runs sources, worker and alerter in one process, and stops them all when one fails."""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack

from msgspec.structs import replace

from ..alerts.channels import check_channels
from ..alerts.service import run_alerter
from ..core.config import Config
from ..core.errors import MoodvaneError
from ..core.settings.sources import SourceSettings
from ..ingest.demo import DEMO_TOPICS, DemoSource
from ..ingest.live import configured_sources
from ..store.store import Store
from ..worker.embedded import follow
from ..worker.pipeline import Pipeline
from ..worker.topic_backfill import sync_topics
from .opening import load_scorer, open_store

# Serves a dashboard on the store, and gives the settings with the port that it took.
Serve = Callable[[Config, Store], AbstractContextManager[Config]]


def check_live(config: Config) -> None:
    """Refuses settings with no source, or with a channel that can't work."""
    if config.sources == SourceSettings():
        raise MoodvaneError(
            "no live source is set: `moodvane init` writes a moodvane.toml that shows how to add "
            "one under [sources], and `moodvane demo` needs none"
        )
    check_channels(config.alerts)


def monitor(
    config: Config, stop: threading.Event, demo: bool = False, dashboard: Serve | None = None
) -> None:
    """Follows the live sources, or the demo, until `stop` is set or the worker or alerter fails."""
    config = replace(config, topics=DEMO_TOPICS) if demo else config
    with ExitStack() as stack:
        store = stack.enter_context(open_store(config, "demo" if demo else "live", pipeline=True))
        store.start("demo" if demo else "live")
        pipeline = Pipeline(store, load_scorer(config))
        sync_topics(store, config.topics, lambda: pipeline.scorer)
        wanted = SourceSettings() if demo else config.sources
        live = configured_sources(wanted, lambda: [one.topic for one in store.topics.all()])

        threads = stack.enter_context(ThreadPoolExecutor())
        stack.callback(stop.set)
        # The worker starts first, so that the charts fill while the dashboard loads.
        loops = [threads.submit(follow, pipeline, [DemoSource()] if demo else live, stop)]
        if dashboard:
            config = stack.enter_context(dashboard(config, store))
        loops.append(threads.submit(run_alerter, store, config, stop, notify=not demo))
        for loop in loops:
            loop.add_done_callback(lambda _: stop.set())
        for loop in loops:
            loop.result()
