"""The flags of every long-running command, and its clean stop."""

import argparse
import signal
import threading
from collections.abc import Callable
from typing import get_args

from msgspec.structs import replace

from ..api.monitoring import serve_health, start_logs
from ..core.config import Config
from ..core.settings.monitoring import LogFormat


def add_monitoring_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--metrics-port", type=int, metavar="PORT", help="serve /metrics and /health on this port"
    )
    parser.add_argument(
        "--log-format", choices=get_args(LogFormat), help="auto: text on a terminal, else JSON"
    )


def start_monitoring(
    args: argparse.Namespace, config: Config, *loops: str, check: Callable[[], object] | None = None
) -> None:
    settings = config.monitoring
    port = settings.port if args.metrics_port is None else args.metrics_port
    start_logs(args.log_format or settings.log_format, settings.log_level)
    serve_health(replace(settings, port=port), loops, check)


def stop_event() -> threading.Event:
    """Set by SIGTERM or Ctrl-C. A second signal interrupts at once."""
    stop = threading.Event()

    def on_signal(*_: object) -> None:
        if stop.is_set():
            raise KeyboardInterrupt
        stop.set()

    signal.signal(signal.SIGINT, on_signal)
    signal.signal(signal.SIGTERM, on_signal)
    return stop
