"""moodvane backtest"""

import argparse
import shutil
import signal
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec
from msgspec.structs import replace

from ..alerts.backtest import Backtest, backtest_series
from ..alerts.json_form import incident_json
from ..alerts.tracker import PRESETS
from ..alerts.wording import describe, headline
from ..core.config import Config
from ..core.errors import MoodvaneError
from ..core.settings.dashboard import link_time
from ..core.settings.topics import Topic
from ..core.text import printable
from ..ingest.options import ReadOptions
from ..ingest.series import read_series
from .options import (
    add_config_argument,
    add_json_argument,
    add_model_argument,
    add_topic_argument,
    load_scorer,
    open_store,
    read_config,
)
from .reading import add_reading_arguments, reading_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files", nargs="+", metavar="FILE", help="archives of posts, or one timestamp,value series"
    )
    add_topic_argument(parser)
    parser.add_argument(
        "--sensitivity", choices=list(PRESETS), help="default: each topic's own, or normal"
    )
    parser.add_argument(
        "--data-dir", metavar="DIR", help="where an archive is worked on; nothing is left there"
    )
    add_json_argument(parser)
    add_reading_arguments(parser)
    add_model_argument(parser)
    add_config_argument(parser)


def run(args: argparse.Namespace) -> None:
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    config, options = read_config(args), reading_options(args)
    if args.data_dir:
        Path(args.data_dir).mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix="backtest-", dir=args.data_dir) as folder:
        files = [_rereadable(name, Path(folder)) for name in args.files]
        series = [read_series(file, options) for file in files if file.is_file()]
        if any(series) and len(files) > 1:
            raise MoodvaneError("give a series by itself, with no other file")
        if series and series[0]:
            topic = Topic(files[0].stem, "*", sensitivity=args.sensitivity or "normal")
            result = backtest_series(series[0], topic)
        else:
            topics = config.topics or (Topic("All posts", "*"),)
            topics = tuple(
                replace(t, sensitivity=args.sensitivity or t.sensitivity) for t in topics
            )
            scratch = replace(config.store, data_dir=folder, redis="", workspace="")
            result = _of_archives(files, options, replace(config, topics=topics, store=scratch))
    _print_json(result) if args.json else _print_table(result)


def _rereadable(name: str, folder: Path) -> Path:
    """A pipe is copied, as a file is looked at once to tell what it is and then read again."""
    if name != "-" and not Path(name).is_fifo():
        return Path(name)
    with (folder / "input").open("ab") as copy:
        shutil.copyfileobj(sys.stdin.buffer if name == "-" else Path(name).open("rb"), copy)  # noqa: SIM115
    return folder / "input"


def _of_archives(files: list[Path], options: ReadOptions, config: Config) -> Backtest:
    # A series needs none of these, which are slow to import.
    from ..ingest.archives import Archives
    from ..worker.backtest import backtest_archives

    archives = Archives(files, options)
    with open_store(config, "backtest") as store:
        result = backtest_archives(store, archives, load_scorer(config), config)
        counts = store.status().counts
    print(f"{counts.accepted:,} posts; {counts.rejected:,} rows rejected.", file=sys.stderr)
    for note in archives.notes():
        print(printable(note), file=sys.stderr)
    return result


def _print_json(result: Backtest) -> None:
    alerts = [incident_json(incident) for incident in result.incidents]
    print(msgspec.json.encode({"alerts": alerts, "by_sensitivity": result.counts}).decode())


def _print_table(result: Backtest) -> None:
    for incident in result.incidents:
        opening = replace(incident, announced=incident.first)
        what = f"{headline(opening, 'en')}: {describe(incident.first, 'en')}"
        print(link_time(incident.opened), printable(what), sep="  ")
    counts = ", ".join(f"{preset} {number:,}" for preset, number in result.counts.items())
    print(f"Alerts: {len(result.incidents):,}. At each sensitivity: {counts}.")
