"""`moodvane.open` and `moodvane.replay`: the two ways to get a workspace in Python."""

import logging
import os
import warnings
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from ..core.config import Config
from ..core.errors import MoodvaneError, ParameterError
from ..core.parameters import read_parameters
from ..core.settings.topics import Topic
from ..store.store import workspace_names
from .opening import PathLike, in_workspace, no_such_workspace, open_store, settings
from .workspace import Workspace

log = logging.getLogger(__name__)


def open(
    *,
    data_dir: PathLike | None = None,
    config: PathLike | None = None,
    redis: str | None = None,
    workspace: str | None = None,
    model: PathLike | None = None,
) -> Workspace:
    """Opens a workspace: the one named, or else the one used last.

    What is left out comes from moodvane.toml, or from the file `config`, as for a command.
    """
    return open_workspace(settings(config, data_dir, redis, workspace, model))


def open_workspace(config: Config, must_exist: bool = True) -> Workspace:
    """Opens the workspace of these settings."""
    folder = Path(config.store.data_dir).expanduser()
    if must_exist and not config.store.redis and not folder.is_dir():
        raise MoodvaneError(f"there is no data folder {folder}: replay an archive, or name another")
    with ExitStack() as stack:
        store = stack.enter_context(open_store(config))
        if must_exist and store.name not in (names := workspace_names(store.redis)):
            raise no_such_workspace(config, names)
        return Workspace(store, config, stack.pop_all())


def replay(
    files: PathLike | Iterable[PathLike],
    *,
    topics: Mapping[str, str | Mapping[str, Any]] | None = None,
    data_dir: PathLike | None = None,
    config: PathLike | None = None,
    redis: str | None = None,
    workspace: str | None = None,
    model: PathLike | None = None,
    fresh: bool = False,
    **reading: Any,
) -> Workspace:
    """Scores archives into a workspace of their own, and opens it. A second call resumes.

    `topics` gives each name a query, or the settings of a topic in moodvane.toml. `reading` takes
    the fields of `ReadOptions`, such as `timezone` or `mapping={"text": "body"}`. Rejected rows,
    and what had to be assumed about the files, are told in a warning.
    """
    # Only a replay needs the readers and the pipeline, which are slow to import.
    from ..ingest.options import ReadOptions
    from ..worker.replay import Playback
    from .replay import open_replay

    chosen = in_workspace(
        settings(config, data_dir, redis, None, model, _topics(topics)), workspace
    )
    options = read_parameters(ReadOptions, reading, ReadOptions.__struct_fields__, "reading files")
    with open_replay(_names(files), chosen, options, log.info, fresh=fresh) as replaying:
        summary = replaying.play(Playback())
        if told := [*replaying.rejects.summary(), *summary.notes]:
            warnings.warn("\n".join(told), stacklevel=2)
        if not summary.accepted:
            raise ParameterError("files", f"they hold no posts, in {summary.read:,} rows")
        return open_workspace(in_workspace(chosen, summary.workspace))


def _names(files: PathLike | Iterable[PathLike]) -> list[str]:
    if hasattr(files, "columns"):
        raise ParameterError("files", 'save the table first, as in frame.to_parquet("a.parquet")')
    several = [files] if isinstance(files, str | os.PathLike) else files
    return [os.fspath(Path(file).expanduser()) for file in several]


def _topics(topics: Mapping[str, str | Mapping[str, Any]] | None) -> list[Topic]:
    if not isinstance(topics or {}, Mapping):
        raise ParameterError("topics", 'give each name a query, as in {"acme": "acme OR #acme"}')
    tables = (
        {"name": name, **({"query": value} if isinstance(value, str) else value)}
        for name, value in (topics or {}).items()
    )
    return [read_parameters(Topic, table, Topic.__struct_fields__, "a topic") for table in tables]
