"""What the roles that run apart share: ingest, worker and alerter."""

import argparse

from msgspec.structs import replace

from ..core.config import Config
from ..core.settings.sources import SourceSettings
from .monitoring import add_monitoring_arguments
from .options import add_store_arguments, read_config

DEMO_WORKSPACE = "demo"


def add_role_arguments(parser: argparse.ArgumentParser) -> None:
    add_store_arguments(parser)
    add_monitoring_arguments(parser)
    parser.add_argument(
        "--demo-if-no-sources",
        action="store_true",
        help="until a source is set, use the demo stream, in a topic and workspace of its own",
    )


def add_kafka_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--kafka", metavar="HOST:PORT", help="the broker (default 127.0.0.1:9092)")


def role_config(args: argparse.Namespace) -> Config:
    config = with_kafka(read_config(args), args)
    if not plays_demo(config, args):
        return config
    from ..ingest.demo import DEMO_TOPICS

    # Synthetic posts must never be counted with the real ones that follow them.
    kafka = replace(config.kafka, topic=f"{config.kafka.topic}.demo", scored_topic=None)
    store = replace(config.store, workspace=DEMO_WORKSPACE)
    return replace(config, topics=DEMO_TOPICS, kafka=kafka, store=store)


def with_kafka(config: Config, args: argparse.Namespace) -> Config:
    servers = vars(args).get("kafka") or config.kafka.servers
    return replace(config, kafka=replace(config.kafka, servers=servers))


def plays_demo(config: Config, args: argparse.Namespace) -> bool:
    return bool(args.demo_if_no_sources) and config.sources == SourceSettings()
