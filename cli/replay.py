"""moodvane replay"""

import argparse
import sys
from contextlib import ExitStack

from tqdm import tqdm

from ..api.opening import in_workspace
from ..api.replay import open_replay
from ..dashboard.server import serve
from ..ingest.archives import Archives
from ..worker.replay import BATCH_SIZE, Playback
from .options import positive, read_config, reading_options, say
from .signals import exit_on_sigterm
from .summary import print_summary

SHARED_FLAGS = "files topic json model store dashboard reading"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--out", metavar="FILE", help="write every accepted post, scored: .jsonl, .csv or .parquet"
    )
    parser.add_argument(
        "--speed", type=positive(float), metavar="N", help="play at N times the archive's own pace"
    )
    parser.add_argument("--dashboard", action="store_true", help="watch it in the dashboard")
    parser.add_argument(
        "--fresh", action="store_true", help="empty the workspace first, rather than resume"
    )
    parser.add_argument(
        "--batch-size", type=positive(int), default=BATCH_SIZE, metavar="N", help="posts a commit"
    )


def run(args: argparse.Namespace) -> None:
    exit_on_sigterm()
    config = in_workspace(read_config(args), args.workspace)
    with ExitStack() as stack:
        opening = open_replay(args.files, config, reading_options(args), say, args.out, args.fresh)
        replay, server = stack.enter_context(opening), None
        if args.dashboard:
            store = replay.store
            server = stack.enter_context(serve(config, store.url, store.name, not args.no_browser))
            say(f"Dashboard: {server.url}")
        with _Progress(replay.archives) as bar:
            try:
                summary = replay.play(Playback(args.batch_size, args.speed, bar.update, bar.scored))
            except KeyboardInterrupt:
                bar.write("Stopped. The same command goes on from here.", sys.stderr)
                raise
        print_summary(replay, summary, args)
        if server:
            say("The dashboard stays up until Ctrl-C.")
            server.wait()


class _Progress(tqdm):  # type: ignore[misc]
    """Counts bytes while the files are read and sorted, and then posts."""

    def __init__(self, archives: Archives) -> None:
        super().__init__(
            desc="Reading",
            total=archives.size,
            unit="B",
            unit_scale=True,
            leave=False,
            disable=None,
        )
        self._archives, self._reading = archives, True

    def scored(self, posts: int) -> None:
        if posts and self._reading:
            self._reading, self.desc, self.unit = False, "Scoring", " posts"
            self.reset(self._archives.total)
        self.update(posts)
