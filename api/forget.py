"""Removes posts, authors or whole workspaces from the store and from its files."""

import shutil
from collections.abc import Collection
from pathlib import Path

from ..core.config import Config
from ..store.embedded.scratch import remove_abandoned
from ..store.forgetting import Forgotten
from ..store.forgetting import forget as forget_posts
from ..store.redis.purging import purge_log
from ..store.store import Store, workspace_names
from .opening import no_such_workspace, open_store, workspace_folder


def forget(
    config: Config,
    workspace: str | None = None,
    posts: Collection[str] = (),
    authors: Collection[str] = (),
    everything: bool = False,
) -> dict[str, Forgotten]:
    """Removes them from one workspace, or from all, and returns what each one lost.

    It raises an error unless their words have left every file that Moodvane wrote.
    """
    removed = {}
    with open_store(config, pipeline=everything) as opened:
        names = workspace_names(opened.redis)
        if not names or workspace not in (None, *names):
            raise no_such_workspace(config, names)
        for name in [workspace] if workspace else names:
            store, folder = (
                Store(opened.redis, name, config.store, opened.url),
                workspace_folder(config, name),
            )
            if everything:
                removed[name] = Forgotten(store.status().counts.accepted, 0)
                store.drop()
            else:
                removed[name] = forget_posts(store, posts, authors)
            # Release 0.1 kept posts in "spill" while a replay was unfinished.
            if (doomed := folder if everything else folder / "spill").exists():
                shutil.rmtree(doomed)
        purge_log(opened.redis)
    remove_abandoned()
    remove_abandoned(Path(config.store.data_dir).expanduser())
    return removed
