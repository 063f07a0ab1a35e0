"""moodvane alerter"""

import argparse

from ..api.monitoring import start_monitoring
from ..api.roles import alert
from .options import read_config
from .signals import stop_event

SHARED_FLAGS = "store monitoring role"


def run(args: argparse.Namespace) -> None:
    config = read_config(args)
    start_monitoring(config, "alerter")
    alert(config, stop_event())
