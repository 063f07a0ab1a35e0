"""moodvane run"""

import argparse
from collections.abc import Iterator
from contextlib import contextmanager

from ..api.run import check_live, monitor
from ..core.config import Config
from ..dashboard.server import serve
from ..store.store import Store
from .dashboard import add_dashboard_options, dashboard_config
from .monitoring import add_monitoring_arguments, start_monitoring, stop_event
from .options import add_model_argument, add_store_arguments, add_topic_argument, read_config, say


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_topic_argument(parser)
    add_monitor_arguments(parser)


def add_monitor_arguments(parser: argparse.ArgumentParser) -> None:
    add_model_argument(parser)
    add_store_arguments(parser)
    add_dashboard_options(parser)
    parser.add_argument("--no-dashboard", action="store_true", help="don't serve the dashboard")
    add_monitoring_arguments(parser)


def run(args: argparse.Namespace) -> None:
    config = read_config(args)
    check_live(config)
    start_monitor(args, config)


def start_monitor(args: argparse.Namespace, config: Config, demo: bool = False) -> None:
    @contextmanager
    def dashboard(config: Config, store: Store) -> Iterator[Config]:
        with serve(config, store.url, store.name, not args.no_browser) as server:
            say(f"Dashboard: {server.url} (Ctrl-C stops it)")
            yield server.config

    config = dashboard_config(config, args)
    start_monitoring(args, config, "worker", "alerter")
    monitor(config, stop_event(), demo, None if args.no_dashboard else dashboard)
