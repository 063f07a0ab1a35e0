"""Scores a workspace's stored posts again, with the current models."""

from ..core.config import Config
from ..store.rewriting import Progress
from ..store.store import workspace_names
from ..worker.rescoring import rescore as rescore_store
from .opening import load_scorer, no_such_workspace, open_store


def rescore(config: Config, progress: Progress | None = None) -> tuple[str, int]:
    """Returns the workspace's name, and the number of posts that were scored."""
    with open_store(config) as store:
        if store.name not in (names := workspace_names(store.redis)):
            raise no_such_workspace(config, names)
        return store.name, rescore_store(store, load_scorer(config), progress)
