"""moodvane alerter"""

import argparse

from ..api.roles import alert
from .monitoring import start_monitoring, stop_event
from .roles import add_role_arguments, role_config


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_role_arguments(parser)


def run(args: argparse.Namespace) -> None:
    config = role_config(args)
    start_monitoring(args, config, "alerter")
    alert(config, stop_event())
