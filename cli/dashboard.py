"""moodvane dashboard"""

from argparse import ArgumentParser, Namespace

from msgspec.structs import replace

from ..core.config import Config


def add_dashboard_options(parser: ArgumentParser) -> None:
    parser.add_argument("--host", help="the dashboard's address (default: 127.0.0.1)")
    parser.add_argument("--port", type=int, help="its port (default: 8501, or the next free one)")
    parser.add_argument("--no-browser", action="store_true", help="don't open it in a browser")


def dashboard_config(config: Config, args: Namespace) -> Config:
    given = {name: value for name in ("host", "port") if (value := vars(args)[name]) is not None}
    return replace(config, dashboard=replace(config.dashboard, **given))
