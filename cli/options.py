"""The flags that several commands share."""

import argparse
import sys
from collections.abc import Callable
from pathlib import Path

from ..api.opening import settings
from ..core.config import Config
from ..core.topics import topic_from_option


def add_config_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--config", type=Path, metavar="FILE", help="default: moodvane.toml, if there is one"
    )


def add_store_arguments(parser: argparse.ArgumentParser) -> None:
    add_config_argument(parser)
    parser.add_argument(
        "--data-dir", metavar="DIR", help="where the embedded server keeps its data (.moodvane)"
    )
    parser.add_argument(
        "--redis",
        metavar="URL",
        help="use this Redis, not the embedded server (default: $MOODVANE_REDIS_URL)",
    )
    parser.add_argument("--workspace", metavar="NAME", help="which live stream or replay")


def add_model_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--model", metavar="DIR", help="a model folder, for its language")


def add_topic_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--topic",
        dest="topic_options",
        action="append",
        metavar="NAME=QUERY",
        help="a topic, in place of those in moodvane.toml; may be repeated",
    )


def add_json_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")


def positive(kind: Callable[[str], float]) -> Callable[[str], float]:
    def positive_number(text: str) -> float:
        if not (number := kind(text)) > 0:
            raise ValueError(text)
        return number

    return positive_number


def read_config(args: argparse.Namespace) -> Config:
    """moodvane.toml, overridden by whichever of the flags above the command has."""
    flag = vars(args).get
    topics = [topic_from_option(option) for option in flag("topic_options") or ()]
    names = "config", "data_dir", "redis", "workspace", "model"
    return settings(**{name: flag(name) for name in names}, topics=topics)


def say(text: str) -> None:
    """Tells the user something on standard error, since standard output may be data."""
    print(text, file=sys.stderr)
