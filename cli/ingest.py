"""moodvane ingest"""

import argparse
import threading

import msgspec
from tqdm import tqdm

from ..api.ingest import publish_files, publish_sources
from ..api.monitoring import start_monitoring
from ..core.config import Config
from ..core.errors import MoodvaneError
from ..core.settings.sources import SourceSettings
from ..core.text import printable
from ..ingest.archives import Archives
from .options import plays_demo, read_config, reading_options
from .signals import stop_event

SHARED_FLAGS = "kafka json store monitoring role reading"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files", nargs="*", metavar="FILE", help="archives; with none, the configured live sources"
    )
    parser.add_argument("--demo", action="store_true", help="publish the synthetic stream")
    parser.add_argument("--rate", type=float, metavar="N", help="at most N archived posts a second")


def run(args: argparse.Namespace) -> None:
    config = read_config(args)
    demo = args.demo or plays_demo(config, args)
    if args.files and demo:
        raise MoodvaneError("give files or the demo, not both: real and synthetic posts would mix")
    if not (args.files or demo or config.sources != SourceSettings()):
        raise MoodvaneError(
            "nothing to publish: give files or --demo, or set [sources] in moodvane.toml "
            "(`moodvane init` writes one)"
        )
    if args.rate is not None and not (args.files and 0 < args.rate < 1e9):
        raise MoodvaneError("--rate takes a number above 0, and applies only to files")
    start_monitoring(config, "ingest")
    if args.files:
        _publish_files(args, config, stop_event())
    else:
        publish_sources(config, demo, stop_event())


def _publish_files(args: argparse.Namespace, config: Config, stop: threading.Event) -> None:
    archives = Archives(args.files, reading_options(args))
    with tqdm(unit=" posts", unit_scale=True, disable=None, leave=False) as bar:
        counts, rejects = publish_files(archives, config, stop, args.rate, bar.update)
    if args.json:
        more = {
            "rejected_reasons": dict(rejects.reasons),
            "rejected_file": str(rejects.path) if rejects.reasons else None,
            "notes": archives.notes(),
        }
        print(msgspec.json.encode(msgspec.structs.asdict(counts) | more).decode())
        return
    summary = (
        f"Read {counts.read:,} rows: {counts.published:,} published to {config.kafka.topic}, "
        f"{counts.rejected:,} rejected, {counts.ignored:,} ignored."
    )
    print("\n".join(map(printable, [summary, *rejects.summary(), *archives.notes()])))
