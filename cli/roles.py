"""The flags of the roles that run apart: ingest, worker and alerter."""

import argparse

from msgspec.structs import replace

from ..api.roles import demo_config
from ..core.config import Config
from ..core.settings.sources import SourceSettings
from .monitoring import add_monitoring_arguments
from .options import add_store_arguments, read_config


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
    return demo_config(config) if plays_demo(config, args) else config


def with_kafka(config: Config, args: argparse.Namespace) -> Config:
    servers = vars(args).get("kafka") or config.kafka.servers
    return replace(config, kafka=replace(config.kafka, servers=servers))


def plays_demo(config: Config, args: argparse.Namespace) -> bool:
    return bool(args.demo_if_no_sources) and config.sources == SourceSettings()
