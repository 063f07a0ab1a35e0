"""moodvane init"""

import argparse
from importlib.resources import files
from pathlib import Path

from ..core.config import DEFAULT_FILE
from ..core.errors import MoodvaneError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--config", type=Path, default=DEFAULT_FILE, metavar="FILE", help="default: moodvane.toml"
    )


def run(args: argparse.Namespace) -> None:
    template = files(__package__).joinpath("moodvane.toml").read_bytes()
    try:
        with args.config.open("xb") as file:
            file.write(template)
    except FileExistsError:
        raise MoodvaneError(
            f"{args.config} exists already: edit it, or name a new file with --config"
        ) from None
    print(f"Wrote {args.config}. Set a topic and a source in it, then run `moodvane doctor`.")
