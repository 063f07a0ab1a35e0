"""moodvane dashboard"""

import sys
from argparse import ArgumentParser, Namespace

from msgspec.structs import replace

from ..api.opening import LIVE, open_store
from ..core.config import Config
from ..dashboard.server import serve
from .monitoring import add_monitoring_arguments, start_monitoring, stop_event
from .options import add_model_argument, add_store_arguments, read_config


def add_dashboard_options(parser: ArgumentParser) -> None:
    parser.add_argument("--host", help="the dashboard's address (default: 127.0.0.1)")
    parser.add_argument("--port", type=int, help="its port (default: 8501, or the next free one)")
    parser.add_argument("--no-browser", action="store_true", help="don't open it in a browser")


def dashboard_config(config: Config, args: Namespace) -> Config:
    given = {name: value for name in ("host", "port") if (value := vars(args)[name]) is not None}
    return replace(config, dashboard=replace(config.dashboard, **given))


def add_arguments(parser: ArgumentParser) -> None:
    add_dashboard_options(parser)
    add_store_arguments(parser)
    add_model_argument(parser)
    add_monitoring_arguments(parser)


def run(args: Namespace) -> None:
    config = dashboard_config(read_config(args), args)
    stop, browse = stop_event(), sys.stderr.isatty() and not args.no_browser
    # Given a workspace, opening the store asks nothing of Redis, which may still be down.
    with (
        open_store(config, LIVE) as store,
        serve(config, store.url, config.store.workspace, browse) as server,
    ):
        start_monitoring(args, config, check=store.ping)
        print(f"The dashboard is at {server.url}", file=sys.stderr)
        while not stop.wait(1):
            if server.process.poll() is not None:
                return server.wait()
    return None
