"""moodvane dashboard"""

import sys
from argparse import Namespace

from ..api.monitoring import start_monitoring
from ..api.opening import LIVE, open_store
from ..dashboard.server import serve
from .options import read_config, say
from .signals import stop_event

SHARED_FLAGS = "dashboard store model monitoring"


def run(args: Namespace) -> None:
    config = read_config(args)
    stop, browse = stop_event(), sys.stderr.isatty() and not args.no_browser
    # Given a workspace, opening the store asks nothing of Redis, which may still be down.
    with (
        open_store(config, LIVE) as store,
        serve(config, store.url, config.store.workspace, browse) as server,
    ):
        start_monitoring(config, check=store.ping)
        say(f"The dashboard is at {server.url}")
        while not stop.wait(1):
            if server.process.poll() is not None:
                return server.wait()
    return None
