"""moodvane demo"""

import argparse

from ..api.opening import in_workspace
from .options import read_config, say
from .run import add_monitor_arguments, start_monitor


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_monitor_arguments(parser)


def run(args: argparse.Namespace) -> None:
    config = in_workspace(read_config(args), args.workspace)
    say("Playing a synthetic stream about made-up brands.")
    start_monitor(args, config, demo=True)
