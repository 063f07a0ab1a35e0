"""moodvane test-alert"""

import argparse

from ..api.test_alert import send_tests
from .options import read_config

SHARED_FLAGS = "config"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("names", nargs="*", metavar="CHANNEL", help="default: every channel")


def run(args: argparse.Namespace) -> int:
    failed = False
    for name, error in send_tests(read_config(args), args.names):
        print(f"{name}: failed: {error}" if error else f"{name}: sent")
        failed |= bool(error)
    return int(failed)
