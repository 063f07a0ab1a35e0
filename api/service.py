"""What HTTP and MCP share: they name a question, or give texts, and pass on what this returns."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Annotated, Any, get_type_hints

from msgspec import Meta, Struct, defstruct
from msgspec.structs import asdict

from ..analysis.query import Name, WorkspaceQuery
from ..analysis.questions import MAX_LISTED, Question
from ..core.config import Config
from ..core.errors import NotFoundError, ParameterError
from ..core.parameters import read_parameters, schema_of
from ..store.redis.connection import Client
from ..store.store import Store, workspace_names
from .opening import LIVE
from .paging import page
from .scoring import ScoreRow, score_rows
from .workspace import Workspace

MAX_TEXTS = 10_000
SCORE_DESCRIPTION = "The sentiment of each text, scored by itself. Nothing is stored."


class Place(Struct):
    """The parameters that a server adds to a question's own."""

    workspace: Annotated[
        Name | None, Meta(description="which live stream or replay (default: the server's)")
    ] = None
    cursor: Annotated[Name | None, Meta(description="where the page before ended")] = None


def arguments_of(function: Callable[..., object], *leave_out: str, **types: Any) -> type[Struct]:
    """A Struct with a field for each of a function's arguments, of its type or that in `types`."""
    types = get_type_hints(function, include_extras=True) | types
    fields: list[Any] = [
        (name, types[name]) if one.default is one.empty else (name, types[name], one.default)
        for name, one in inspect.signature(function).parameters.items()
        if name not in leave_out
    ]
    return defstruct(function.__name__.title().replace("_", ""), fields, kw_only=True)


ScoreRequest = arguments_of(
    score_rows, "models", texts=Annotated[list[str | None], Meta(max_length=MAX_TEXTS)]
)


@dataclass(frozen=True)
class PageSizes:
    """How many rows a page has unless `limit` says otherwise, and the most that it may ask for."""

    posts: int
    rows: int
    most: int

    def usual(self, question: Question) -> int:
        return self.posts if "text" in question.row_type.__struct_fields__ else self.rows

    def parameters(self, question: Question) -> dict[str, dict[str, Any]]:
        """The JSON Schema of each parameter of a question."""
        schemas = {name: schema_of(WorkspaceQuery, name) for name in question.parameters}
        if "limit" in schemas:
            most = self.most if question.is_table else MAX_LISTED
            schemas["limit"] = schemas["limit"] | {"maximum": most}
        own = ("workspace", "cursor") if question.is_table else ("workspace",)
        return schemas | {name: schema_of(Place, name) for name in own}


@dataclass(frozen=True)
class Answer:
    workspace: str
    # A record, or one page of a table's rows.
    value: object
    next_cursor: str | None = None
    warning: str | None = None


@dataclass(frozen=True)
class Service:
    config: Config
    redis: Client
    default_workspace: str  # empty for the one used last
    sizes: PageSizes

    def workspace(self, name: str | None) -> Workspace:
        names = workspace_names(self.redis)
        if name and name not in (*names, self.default_workspace or LIVE):
            raise NotFoundError("workspace", f"choose from: {', '.join(names) or 'none yet'}")
        name = name or self.default_workspace or [*names, LIVE][0]
        return Workspace(Store(self.redis, name, self.config.store), self.config)

    def ask(self, question: Question, parameters: Mapping[str, object]) -> Answer:
        own = self.sizes.parameters(question).keys() - question.parameters
        given = {name: value for name, value in parameters.items() if name in own}
        place = read_parameters(Place, given, own, question.name)
        workspace = self.workspace(place.workspace)
        asked = {name: value for name, value in parameters.items() if name not in own}
        scope = workspace.scope(question.name, asked)
        warning = question.warning(scope)
        if not question.is_table:
            return Answer(workspace.name, question.ask(scope), None, warning)
        size = scope.query.limit or self.sizes.usual(question)
        if size > self.sizes.most:
            raise ParameterError("limit", f"a page has {self.sizes.most:,} rows at most")
        return Answer(workspace.name, *page(question, scope, size, place.cursor), warning)

    def score(self, parameters: Mapping[str, object]) -> list[ScoreRow]:
        request = read_parameters(ScoreRequest, parameters, ScoreRequest.__struct_fields__, "score")
        return score_rows(**asdict(request), models=self.config.models)
