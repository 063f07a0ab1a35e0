"""The worker and the alerter, as they run apart from each other on Kafka."""

import logging
import threading
from contextlib import ExitStack, closing

from msgspec.structs import replace

from ..core.config import Config
from ..core.errors import MoodvaneError
from .opening import LIVE, in_workspace, load_scorer, open_store

log = logging.getLogger(__name__)

# Each role imports its own parts, so that the alerter holds no Kafka client in memory.


def demo_config(config: Config) -> Config:
    """Gives the demo a topic and a workspace, so that real posts are never counted with its own."""
    from ..ingest.demo import DEMO_TOPICS

    kafka = replace(config.kafka, topic=f"{config.kafka.topic}.demo", scored_topic=None)
    return replace(in_workspace(config, "demo"), topics=DEMO_TOPICS, kafka=kafka)


def work(config: Config, stop: threading.Event, demo: bool = False) -> None:
    """Scores posts from Kafka into the store until `stop` is set."""
    from ..ingest.publisher import Publisher
    from ..worker.kafka_loop import consume
    from ..worker.pipeline import Pipeline

    with open_store(config, LIVE) as store, ExitStack() as stack:
        onward = None
        if topic := config.kafka.scored_topic:
            onward = stack.enter_context(closing(Publisher(config.kafka, topic))).publish
        pipeline = Pipeline(store, load_scorer(config), on_scored=onward)
        consume(config, store, pipeline, stop, "demo" if demo else "live")


def alert(config: Config, stop: threading.Event) -> None:
    """Watches the rollups and sends alerts until `stop` is set."""
    from ..alerts.channels import check_channels
    from ..alerts.service import run_alerter

    channels = [channel.name for channel in check_channels(config.alerts)]
    with open_store(config, LIVE) as store:
        if store.status().kind == "replay":
            raise MoodvaneError(f"workspace {store.name!r} is a replay, which has its incidents")
        log.info("watching", extra={"workspace": store.name, "channels": ", ".join(channels)})
        run_alerter(store, config, stop)
