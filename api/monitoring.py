"""Logs, /metrics and /health, for a process that runs for long."""

import json
import logging
import sys
import threading
import time
from collections.abc import Callable
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from ..core import metrics
from ..core.config import Config
from ..core.errors import MoodvaneError
from ..core.logs import JsonLines, TextLines, redact
from ..core.settings.monitoring import LogFormat


def start_monitoring(
    config: Config, *loops: str, check: Callable[[], object] | None = None
) -> None:
    """Sets up the logs, and serves /metrics and /health if they have a port.

    Healthy means that each of `loops` keeps calling `metrics.alive`, and `check` returns.
    """
    settings = config.monitoring
    _start_logs(settings.log_format, settings.log_level)

    def problems() -> list[str]:
        since = time.monotonic() - settings.stalled_seconds
        found = [
            f"the {loop} has not worked in the last {settings.stalled_seconds:g} s"
            for loop in loops
            if metrics.last_alive.get(loop, since) <= since
        ]
        try:
            if check:
                check()
        except Exception as error:
            found.append(redact(str(error)))
        return found

    if settings.port:
        _serve(settings.host, settings.port, problems)


def _start_logs(log_format: LogFormat, level: str) -> None:
    as_text = sys.stderr.isatty() if log_format == "auto" else log_format == "text"
    handler = logging.StreamHandler()
    handler.setFormatter(TextLines() if as_text else JsonLines())
    # Below the level of errors, other libraries log whole requests, with their tokens.
    logging.basicConfig(level=logging.ERROR, handlers=[handler], force=True)
    logging.getLogger("moodvane").setLevel(level.upper())
    logging.captureWarnings(True)


def _serve(host: str, port: int, problems: Callable[[], list[str]]) -> None:
    class Handler(BaseHTTPRequestHandler):
        timeout = 10

        def do_GET(self) -> None:
            path = self.path.partition("?")[0]
            if path == "/metrics":
                self.answer(HTTPStatus.OK, CONTENT_TYPE_LATEST, generate_latest())
            elif path == "/health":
                found = problems()
                status = HTTPStatus.SERVICE_UNAVAILABLE if found else HTTPStatus.OK
                body = json.dumps({"healthy": not found, "problems": found})
                self.answer(status, "application/json", body.encode())
            else:
                self.send_error(HTTPStatus.NOT_FOUND)

        def answer(self, status: HTTPStatus, content_type: str, body: bytes) -> None:
            self.send_response(status)
            self.send_header("Content-Type", content_type)
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, format: str, *args: object) -> None:
            """A line for every scrape would bury the log."""

    try:
        server = ThreadingHTTPServer((host, port), Handler)
    except (OSError, OverflowError) as error:
        raise MoodvaneError(
            f"can't serve metrics on {host}:{port} ({error}): choose another --metrics-port"
        ) from error
    threading.Thread(target=server.serve_forever, name="monitoring", daemon=True).start()
