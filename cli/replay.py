"""moodvane replay"""

import argparse
import re
import signal
import sys
from contextlib import ExitStack
from pathlib import Path

from tqdm import tqdm

from ..core.errors import MoodvaneError
from ..dashboard.files import check_suffix, post_writer
from ..ingest.archives import Archives
from ..ingest.inputs import expand
from ..ingest.rejects import RejectLog
from ..store.spill import Spill
from ..store.store import Store
from ..worker.replay import BATCH_SIZE, Playback, identity, replay
from .dashboard import add_dashboard_options, dashboard_config
from .options import (
    add_json_argument,
    add_model_argument,
    add_store_arguments,
    add_topic_argument,
    apart_from_live,
    load_scorer,
    open_store,
    positive,
    read_config,
    workspace_folder,
)
from .reading import add_reading_arguments, reading_options
from .summary import print_summary


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE", help="files, folders, globs, or -")
    add_topic_argument(parser)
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
    add_json_argument(parser)
    add_reading_arguments(parser)
    add_model_argument(parser)
    add_store_arguments(parser)
    add_dashboard_options(parser)


def run(args: argparse.Namespace) -> None:
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    config = dashboard_config(apart_from_live(read_config(args), args), args)
    archives = Archives(args.files, reading_options(args))
    if args.out:
        _check_out(args.out, args.files)
    scorer = load_scorer(config)
    this = identity(archives, scorer, config)
    title = ", ".join("standard input" if file == "-" else Path(file).name for file in args.files)
    name = "-".join([*re.findall(r"\w+", title[:40])[:1], this[:8]])

    with ExitStack() as stack:
        store = stack.enter_context(open_store(config, name, pipeline=True))
        folder = workspace_folder(config, store.name)
        spill = Spill(store, folder / "spill")
        _prepare(store, spill, this, args)
        (folder / "rejected.jsonl").unlink(missing_ok=True)
        store.start("replay", title[:200], this)
        stack.callback(_drop_if_nothing_came, store)
        server = None
        if args.dashboard:
            from ..dashboard.server import serve

            server = stack.enter_context(serve(config, store.url, store.name, not args.no_browser))
            print(f"Dashboard: {server.url}", file=sys.stderr)

        with ExitStack() as playing:
            # Opened first, so that a place that can't be written to is found before the work.
            write = playing.enter_context(post_writer(args.out)) if args.out else None
            rejects = playing.enter_context(RejectLog(folder / "rejected.jsonl"))
            bar = playing.enter_context(_Progress(archives))
            keep = spill.keep if write else None
            how = Playback(args.batch_size, args.speed, bar.update, bar.scored, rejects.add, keep)
            try:
                replay(store, archives, scorer, config, how)
            except KeyboardInterrupt:
                bar.write("Stopped. The same command goes on from here.", sys.stderr)
                raise
            if write:
                for posts in spill.scored_posts():
                    write(posts)
        spill.clear()
        print_summary(store, archives, rejects, args)
        if server:
            print("The dashboard stays up until Ctrl-C.", file=sys.stderr)
            server.wait()


def _check_out(out: str, files: list[str]) -> None:
    check_suffix(out)
    if Path(out).resolve() in {path.resolve() for path in expand(set(files) - {"-"})}:
        raise MoodvaneError(f"--out {out} is one of the files to read: choose another name")


def _prepare(store: Store, spill: Spill, this: str, args: argparse.Namespace) -> None:
    """Leaves the workspace ready to resume, or empty."""
    status = store.status()
    if status.identity == this and not args.fresh and (not args.out or spill.is_whole()):
        if status.counts.read and not status.finished:
            print(f"Resuming after {status.counts.read:,} rows.", file=sys.stderr)
        return
    if status.counts.read and status.kind == "live":
        raise MoodvaneError(f"workspace {store.name!r} holds live data: choose another --workspace")
    if store.has_own_work() and not args.fresh:
        raise MoodvaneError(
            f"this replay must start afresh, and workspace {store.name!r} holds corrections, notes "
            "or topics from the dashboard: choose another --workspace, or drop them with --fresh"
        )
    if status.counts.read:
        print(f"Starting workspace {store.name!r} afresh.", file=sys.stderr)
    store.drop()
    spill.clear()


def _drop_if_nothing_came(store: Store) -> None:
    """Or files that can't be read would leave an empty workspace as the one to open by default."""
    if not store.status().counts.accepted and not store.has_own_work():
        store.drop()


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
