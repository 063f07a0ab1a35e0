"""moodvane demo"""

import argparse
import sys

from msgspec.structs import replace

from ..ingest.demo import DEMO_TOPICS, DemoSource
from .options import apart_from_live, read_config
from .run import add_monitor_arguments, monitor


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_monitor_arguments(parser)


def run(args: argparse.Namespace) -> None:
    config = replace(apart_from_live(read_config(args), args), topics=DEMO_TOPICS)
    print("Playing a synthetic stream about made-up brands.", file=sys.stderr)
    monitor(args, config, "demo", lambda _: [DemoSource()])
