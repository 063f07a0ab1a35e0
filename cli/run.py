"""moodvane run"""

import argparse
from collections.abc import Iterator
from contextlib import contextmanager

from ..api.monitoring import start_monitoring
from ..api.run import check_live, monitor
from ..core.config import Config
from ..dashboard.server import serve
from ..store.store import Store
from .options import read_config, say
from .signals import stop_event

SHARED_FLAGS = "topic model store dashboard headless monitoring"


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

    start_monitoring(config, "worker", "alerter")
    monitor(config, stop_event(), demo, None if args.no_dashboard else dashboard)
