"""moodvane worker"""

import argparse

from ..api.monitoring import start_monitoring
from ..api.roles import work
from .options import plays_demo, read_config
from .signals import stop_event

SHARED_FLAGS = "kafka topic model store monitoring role"


def run(args: argparse.Namespace) -> None:
    config = read_config(args)
    start_monitoring(config, "worker")
    work(config, stop_event(), plays_demo(config, args))
