"""A streaming sentiment monitor for social media. docs/python.md is this module's manual."""

from importlib import import_module
from typing import TYPE_CHECKING

from .core.errors import MoodvaneError

if TYPE_CHECKING:
    from .api.python import open, replay
    from .api.scoring import score
    from .api.workspace import Workspace

__all__ = ["MoodvaneError", "Workspace", "open", "replay", "score"]

# Each name's module is imported when the name is first used, so that `import moodvane` is quick.
_MODULES = {"Workspace": "workspace", "open": "python", "replay": "python", "score": "scoring"}

if not TYPE_CHECKING:  # or a type checker would accept any name

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module 'moodvane' has no attribute {name!r}")
        return getattr(import_module(f".api.{_MODULES[name]}", __name__), name)


def __dir__() -> list[str]:
    return __all__
