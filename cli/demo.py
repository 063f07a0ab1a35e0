"""moodvane demo"""

import argparse

from ..api.opening import in_workspace
from .options import read_config, say
from .run import start_monitor

SHARED_FLAGS = "model store dashboard headless monitoring"


def run(args: argparse.Namespace) -> None:
    config = in_workspace(read_config(args), args.workspace)
    say("Playing a synthetic stream about made-up brands.")
    start_monitor(args, config, demo=True)
