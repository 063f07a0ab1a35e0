"""The flags that several commands share, and what they open."""

import argparse
import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from ..core.config import Config, load_config
from ..core.topics import check_topics, topic_from_option

# Redis, Arrow and the models are slow to import, so each waits until a command needs it.
if TYPE_CHECKING:
    from ..models.scorer import Scorer
    from ..store.store import Store

LIVE = "live"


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
    given = {name: value for name, value in vars(args).items() if value}
    config = load_config(given.get("config"))
    store = {name: given[name] for name in ("data_dir", "redis", "workspace") if name in given}
    # Naming a data folder asks for the embedded server.
    usual = "" if "data_dir" in store else os.environ.get("MOODVANE_REDIS_URL", config.store.redis)
    config = replace(config, store=replace(config.store, **{"redis": usual} | store))
    if "model" in given:
        config = replace(config, models=replace(config.models, folder=given["model"]))
    if "topic_options" in given:
        config = replace(config, topics=tuple(map(topic_from_option, given["topic_options"])))
        check_topics(config.topics)
    return config


def load_scorer(config: Config) -> "Scorer":
    from ..models import load

    models = config.models
    return load(models.folder, en=models.en, zh=models.zh)


def apart_from_live(config: Config, args: argparse.Namespace) -> Config:
    """A workspace set in moodvane.toml is for live posts, not for a replay or the demo."""
    return replace(config, store=replace(config.store, workspace=args.workspace or ""))


def workspace_folder(config: Config, workspace: str) -> Path:
    """For a workspace's files, such as its rejected rows."""
    return Path(config.store.data_dir).expanduser() / "workspaces" / workspace


@contextmanager
def open_store(config: Config, workspace: str = "", pipeline: bool = False) -> Iterator["Store"]:
    """The workspace that the user named, else `workspace`, else the latest used.

    With `pipeline`, no other process may run one on it while it is open on the embedded server.
    """
    from ..store.embedded.server import embedded_server, sole_pipeline
    from ..store.redis.connection import connect, explained_errors
    from ..store.store import Store, workspace_names

    settings, data_dir = config.store, Path(config.store.data_dir).expanduser()
    with explained_errors(), ExitStack() as stack:
        url = settings.redis or stack.enter_context(embedded_server(data_dir))
        redis = stack.enter_context(connect(url))
        name = settings.workspace or workspace or [*workspace_names(redis), LIVE][0]
        store = Store(redis, name, settings, url)
        if pipeline and not settings.redis:
            stack.enter_context(sole_pipeline(data_dir, name))
        yield store
