"""moodvane worker"""

import argparse

from ..api.roles import work
from .monitoring import start_monitoring, stop_event
from .options import add_model_argument, add_topic_argument
from .roles import add_kafka_argument, add_role_arguments, plays_demo, role_config


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_kafka_argument(parser)
    add_topic_argument(parser)
    add_model_argument(parser)
    add_role_arguments(parser)


def run(args: argparse.Namespace) -> None:
    config = role_config(args)
    start_monitoring(args, config, "worker")
    work(config, stop_event(), plays_demo(config, args))
