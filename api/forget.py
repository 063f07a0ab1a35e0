"""Removes posts, authors or whole workspaces from the store and from its files."""

import shutil
from collections.abc import Collection

from ..core.config import Config
from ..store.redis.forgetting import forget as forget_posts
from ..store.redis.forgetting import rewrite_log
from ..store.store import Store, workspace_names
from .opening import no_such_workspace, open_store, workspace_folder


def forget(
    config: Config,
    workspace: str | None = None,
    posts: Collection[str] = (),
    authors: Collection[str] = (),
    everything: bool = False,
) -> dict[str, int]:
    """Removes them from one workspace, or from all, and returns how many posts each one lost."""
    removed = {}
    with open_store(config, pipeline=everything) as opened:
        names = workspace_names(opened.redis)
        if not names or workspace not in (None, *names):
            raise no_such_workspace(config, names)
        for name in [workspace] if workspace else names:
            store, folder = Store(opened.redis, name, config.store), workspace_folder(config, name)
            if everything:
                removed[name] = store.status().counts.accepted
                store.drop()
            else:
                removed[name] = forget_posts(store, posts, authors)
            shutil.rmtree(folder if everything else folder / "spill", ignore_errors=True)
        rewrite_log(opened)
    return removed
