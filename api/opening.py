"""Settles a command's settings, and opens the store and the models that they name."""

import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from ..core.config import Config, load_config
from ..core.errors import MoodvaneError
from ..core.settings.topics import Topic
from ..core.topics import check_topics

# Redis, Arrow and the models are slow to import, so each waits until it is needed.
if TYPE_CHECKING:
    from ..models.model import Model
    from ..models.scorer import Scorer
    from ..store.store import Store

LIVE = "live"
PathLike = str | os.PathLike[str]


def settings(
    config: PathLike | None = None,
    data_dir: PathLike | None = None,
    redis: str | None = None,
    workspace: str | None = None,
    model: PathLike | None = None,
    topics: Sequence[Topic] | None = None,
) -> Config:
    """Reads moodvane.toml, or the file `config`, and overrides it with whatever else is given."""
    found = load_config(Path(config) if config else None)
    store = found.store
    # Naming a data folder asks for the embedded server.
    usual = "" if data_dir else os.environ.get("MOODVANE_REDIS_URL", store.redis)
    store = replace(
        store,
        data_dir=os.fspath(data_dir or store.data_dir),
        redis=redis or usual,
        table=os.environ.get("MOODVANE_TABLE") or store.table,
        workspace=workspace or store.workspace,
    )
    models = replace(found.models, folder=os.fspath(model or found.models.folder))
    check_topics(topics or ())
    return replace(found, store=store, models=models, topics=tuple(topics or found.topics))


def in_workspace(config: Config, workspace: str | None) -> Config:
    """Sets the workspace, or clears it: the one in moodvane.toml is for live posts alone."""
    return replace(config, store=replace(config.store, workspace=workspace or ""))


def load_scorer(config: Config) -> "Scorer":
    from ..models.scorer import Scorer

    return Scorer(chosen_models(config))


def chosen_models(config: Config) -> "dict[str, Model]":
    from ..models import load_models

    return load_models(config.models.folder, en=config.models.en, zh=config.models.zh)


def workspace_folder(config: Config, workspace: str) -> Path:
    """The folder for a workspace's files, such as its rejected rows."""
    return Path(config.store.data_dir).expanduser() / "workspaces" / workspace


@contextmanager
def open_store(config: Config, workspace: str = "", pipeline: bool = False) -> Iterator["Store"]:
    """Opens the workspace that the user named, else `workspace`, else the latest used.

    With `pipeline`, no other process may run one on it while it is open on the embedded server.
    """
    from ..store.embedded.server import embedded_server, sole_pipeline
    from ..store.redis.connection import connect, explained_errors
    from ..store.sealing import seal_migrated
    from ..store.store import Store, workspace_names

    chosen, data_dir = config.store, Path(config.store.data_dir).expanduser()
    with explained_errors(), ExitStack() as stack:
        url = chosen.redis or stack.enter_context(embedded_server(data_dir))
        redis = stack.enter_context(connect(url))
        name = chosen.workspace or workspace or [*workspace_names(redis), LIVE][0]
        store = Store(redis, name, chosen, url)
        if pipeline and not chosen.redis:
            stack.enter_context(sole_pipeline(data_dir, name))
        if not chosen.redis:
            seal_migrated(store)
        yield store


def no_such_workspace(config: Config, names: Sequence[str]) -> MoodvaneError:
    where = "this Redis" if config.store.redis else config.store.data_dir
    return MoodvaneError(f"the workspaces in {where} are: {', '.join(names) or 'none'}")
