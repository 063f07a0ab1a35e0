"""moodvane doctor"""

import argparse

import msgspec
from msgspec.structs import replace

from ..api.doctor import examine
from ..core.config import Config
from ..core.text import printable
from ..dashboard.server import listen
from .options import read_config

SHARED_FLAGS = "store kafka model json"


def run(args: argparse.Namespace) -> int:
    results = []
    for result in examine(lambda: read_config(args), bool(args.kafka), _dashboard):
        results.append(result)
        if not args.json:
            head = f"{'ok' if result.ok else 'FAILED':<7}{result.name}: {result.detail}"
            print("\n       ".join(map(printable, head.splitlines())), flush=True)
    ok = all(result.ok for result in results)
    if args.json:
        print(msgspec.json.encode({"ok": ok, "checks": results}).decode())
    return 0 if ok else 1


def _dashboard(config: Config) -> str:
    # On any free port, since a dashboard may be running on its own.
    with listen(replace(config.dashboard, port=0)):
        return f"it can listen on {config.dashboard.host}"
