"""moodvane backtest"""

import argparse

import msgspec
from msgspec.structs import replace

from ..alerts.backtest import Backtest
from ..alerts.json_form import incident_json
from ..alerts.tracker import PRESETS
from ..alerts.wording import describe, headline
from ..api.backtest import backtest
from ..core.settings.dashboard import link_time
from ..core.text import printable
from .options import read_config, reading_options, say
from .signals import exit_on_sigterm

SHARED_FLAGS = "topic json model config reading"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files", nargs="+", metavar="FILE", help="archives of posts, or one timestamp,value series"
    )
    parser.add_argument(
        "--sensitivity", choices=list(PRESETS), help="default: each topic's own, or normal"
    )
    parser.add_argument(
        "--data-dir", metavar="DIR", help="where an archive is worked on; nothing is left there"
    )


def run(args: argparse.Namespace) -> None:
    exit_on_sigterm()
    config, options = read_config(args), reading_options(args)
    result = backtest(args.files, config, options, say, args.sensitivity, args.data_dir)
    _print_json(result) if args.json else _print_table(result)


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
