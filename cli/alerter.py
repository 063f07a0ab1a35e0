"""moodvane alerter"""

import argparse
import logging

from ..alerts.channels import check_channels
from ..alerts.service import run_alerter
from ..core.errors import MoodvaneError
from .monitoring import start_monitoring, stop_event
from .options import LIVE, open_store
from .roles import add_role_arguments, role_config

log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_role_arguments(parser)


def run(args: argparse.Namespace) -> None:
    config = role_config(args)
    channels = [channel.name for channel in check_channels(config.alerts)]
    start_monitoring(args, config, "alerter")
    stop = stop_event()
    with open_store(config, LIVE) as store:
        if store.status().kind == "replay":
            raise MoodvaneError(f"workspace {store.name!r} is a replay, which has its incidents")
        log.info("watching", extra={"workspace": store.name, "channels": ", ".join(channels)})
        run_alerter(store, config, stop)
