"""Turns the shared flags into settings."""

import sys
from argparse import Namespace
from collections.abc import Callable

from msgspec.structs import replace

from ..api.opening import settings
from ..api.roles import demo_config
from ..core.config import Config
from ..core.errors import MoodvaneError
from ..core.settings.sources import SourceSettings
from ..core.topics import topic_from_option
from ..ingest.options import ReadOptions

# The flags that stand for one setting of moodvane.toml each, with its section and name.
OVERRIDES = {
    "host": ("dashboard", "host"),
    "port": ("dashboard", "port"),
    "kafka": ("kafka", "servers"),
    "metrics_port": ("monitoring", "port"),
    "log_format": ("monitoring", "log_format"),
}


def read_config(args: Namespace) -> Config:
    """Reads moodvane.toml, and overrides it with whichever flags the command has."""
    flag = vars(args).get
    options, replies = flag("topic_options") or (), flag("replies") is True
    if replies and not options:
        raise MoodvaneError("--replies goes with --topic; in moodvane.toml, set replies = true")
    topics = [topic_from_option(option, replies) for option in options]
    names = "config", "data_dir", "redis", "workspace", "model"
    config = settings(**{name: flag(name) for name in names}, topics=topics)
    for name, (section, setting) in OVERRIDES.items():
        if flag(name) is not None:
            changed = replace(getattr(config, section), **{setting: flag(name)})
            config = replace(config, **{section: changed})
    return demo_config(config) if plays_demo(config, args) else config


def plays_demo(config: Config, args: Namespace) -> bool:
    return bool(vars(args).get("demo_if_no_sources")) and config.sources == SourceSettings()


def reading_options(args: Namespace) -> ReadOptions:
    mapping = {}
    for pair in args.map:
        field, equals, column = pair.partition("=")
        if not equals:
            raise MoodvaneError(f"--map takes FIELD=COLUMN, as in --map text={pair}")
        mapping[field.strip()] = column.strip()
    given = {name: vars(args).get(name) for name in ReadOptions.__struct_fields__}
    return ReadOptions(mapping, **{name: value for name, value in given.items() if value})


def positive(kind: Callable[[str], float]) -> Callable[[str], float]:
    def positive_number(text: str) -> float:
        if not (number := kind(text)) > 0:
            raise ValueError(text)
        return number

    return positive_number


def say(text: str) -> None:
    """Tells the user something on standard error, since standard output may be data."""
    print(text, file=sys.stderr)
