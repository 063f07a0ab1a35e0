"""moodvane worker"""

import argparse
from contextlib import ExitStack, closing

from ..ingest.publisher import Publisher
from ..worker.kafka_loop import consume
from ..worker.pipeline import Pipeline
from .monitoring import start_monitoring, stop_event
from .options import LIVE, add_model_argument, add_topic_argument, load_scorer, open_store
from .roles import add_kafka_argument, add_role_arguments, plays_demo, role_config


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_kafka_argument(parser)
    add_topic_argument(parser)
    add_model_argument(parser)
    add_role_arguments(parser)


def run(args: argparse.Namespace) -> None:
    config = role_config(args)
    start_monitoring(args, config, "worker")
    stop = stop_event()
    with open_store(config, LIVE) as store, ExitStack() as stack:
        onward = None
        if topic := config.kafka.scored_topic:
            onward = stack.enter_context(closing(Publisher(config.kafka, topic))).publish
        pipeline = Pipeline(store, load_scorer(config), on_scored=onward)
        consume(config, store, pipeline, stop, "demo" if plays_demo(config, args) else "live")
