"""Runs the dashboard in a process of its own, which never outlives the one that started it."""

import errno
import http.client
import ipaddress
import os
import socket
import subprocess
import sys
import webbrowser
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass

import msgspec
from msgspec.structs import replace

from ..core.config import Config
from ..core.errors import MoodvaneError
from ..core.settings.dashboard import DEFAULT_PORT, PASSWORD_VARIABLE, DashboardSettings

SPARE_PORTS = 100
START_SECONDS = 120


class Launch(msgspec.Struct, frozen=True):
    """What the child is told. It goes through a pipe, since the URL may hold a password."""

    config: Config
    redis_url: str
    workspace: str
    listener: int


@dataclass(frozen=True)
class Server:
    config: Config  # with the port that was taken
    process: subprocess.Popen[bytes]

    @property
    def url(self) -> str:
        return self.config.dashboard.local_url

    def wait(self) -> None:
        if status := self.process.wait():
            raise MoodvaneError(f"the dashboard stopped with status {status}")


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def listen(settings: DashboardSettings) -> socket.socket:
    """Takes the port here and hands it to the child, so that nothing can take it in between."""
    host = settings.host
    if not is_loopback(host) and not os.environ.get(PASSWORD_VARIABLE):
        raise MoodvaneError(
            f"other machines could reach a dashboard on {host!r}: set {PASSWORD_VARIABLE} first"
        )
    spare = range(DEFAULT_PORT, DEFAULT_PORT + SPARE_PORTS)
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    for port in spare if settings.port is None else [settings.port]:
        try:
            return socket.create_server((host, port), family=family)
        except (OSError, OverflowError) as error:
            if getattr(error, "errno", None) != errno.EADDRINUSE:
                raise MoodvaneError(f"the dashboard can't listen on {host}: {error}") from error
    raise MoodvaneError(f"port {port} is in use: choose another with --port")


def _has_desktop() -> bool:
    """Without one, `webbrowser` would start a text browser in the user's terminal."""
    signs = ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")
    return sys.platform != "linux" or any(map(os.environ.get, signs))


def _await_answer(server: Server) -> None:
    # The port is open already, so this request waits until the child answers it or dies.
    address = server.url.removeprefix("http://")
    try:
        with closing(http.client.HTTPConnection(address, timeout=START_SECONDS)) as connection:
            connection.request("GET", "/_stcore/health")
            connection.getresponse()
    except OSError as error:
        raise MoodvaneError(f"the dashboard did not start: {error}") from error


@contextmanager
def serve(
    config: Config, redis_url: str, workspace: str, open_browser: bool = False
) -> Iterator[Server]:
    """Serves the store's workspaces, `workspace` first, until the block ends."""
    with listen(config.dashboard) as listener:
        config = replace(
            config, dashboard=replace(config.dashboard, port=listener.getsockname()[1])
        )
        launch = Launch(config, redis_url, workspace, listener.fileno())
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", f"{__package__}.app"],
            stdin=subprocess.PIPE,
            stdout=2,  # its logs; our standard output may be JSON
            pass_fds=[launch.listener],
            start_new_session=True,  # Ctrl-C is for the parent, which then stops the child
        )
    try:
        # The child exits when this pipe closes, which the system does even after a SIGKILL.
        assert process.stdin
        with process.stdin as lifeline:
            lifeline.write(msgspec.json.encode(launch) + b"\n")
            lifeline.flush()
            server = Server(config, process)
            _await_answer(server)
            if open_browser and _has_desktop():
                webbrowser.open(server.url)
            yield server
    finally:
        process.kill()  # it holds no data of its own
        process.wait()
