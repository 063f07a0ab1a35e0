"""The HTTP API's limits, and the changes that it can make. Its reads are analysis/questions.py."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass

from msgspec import Struct

from ...analysis.check_queue import PostToCheck
from ...core.settings.topics import Topic
from ..service import PageSizes, arguments_of
from ..workspace import Workspace

PREFIX = "/api/v1"
PAGE_SIZES = PageSizes(posts=1_000, rows=10_000, most=50_000)
MAX_BODY_BYTES = 8_000_000


@dataclass(frozen=True)
class Write:
    """A method of Workspace. POST takes its arguments as a JSON object, and DELETE in the URL."""

    verb: str
    path: str
    method: Callable[..., object]
    arguments: type[Struct]
    # The type of the rows that it answers with, if any.
    rows: type[Struct] | None = None

    @property
    def description(self) -> str:
        return inspect.getdoc(self.method) or ""


def _write(
    verb: str, path: str, method: Callable[..., object], rows: type[Struct] | None = None
) -> Write:
    return Write(verb, path, method, arguments_of(method, "self"), rows)


WRITES = (
    Write("POST", "topics", Workspace.save_topic, Topic),
    _write("DELETE", "topics", Workspace.remove_topic),
    _write("POST", "corrections", Workspace.correct),
    _write("POST", "draws", Workspace.draw_checks, PostToCheck),
    _write("POST", "checks", Workspace.check),
    _write("DELETE", "checks", Workspace.undo_check),
    _write("POST", "acknowledgements", Workspace.acknowledge),
    _write("POST", "mutes", Workspace.mute),
    _write("DELETE", "mutes", Workspace.unmute),
    _write("POST", "notes", Workspace.add_note),
    _write("DELETE", "notes", Workspace.remove_note),
)
