"""moodvane demo"""

import argparse
import sys

from msgspec.structs import replace

from ..ingest.demo import DEMO_TOPICS, DemoSource
from .options import read_config
from .run import add_monitor_arguments, monitor


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_monitor_arguments(parser)


def run(args: argparse.Namespace) -> None:
    config = read_config(args)
    # A workspace set in moodvane.toml is meant for real posts.
    store = replace(config.store, workspace=args.workspace or "demo")
    print("Playing a synthetic stream about made-up brands.", file=sys.stderr)
    monitor(
        args, replace(config, topics=DEMO_TOPICS, store=store), "demo", lambda _: [DemoSource()]
    )
