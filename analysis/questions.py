"""Every question that can be put to a workspace. Python, HTTP, MCP and `export` read this list.

A question is a function of a Scope. Its docstring describes it to users, and its return type gives
its columns: `Iterator[list[Row]]` for a table, in batches, or a Struct for a single record.
"""

import inspect
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, get_args, get_origin, get_type_hints

from msgspec import Struct

from ..core.errors import ParameterError
from ..core.parameters import read_parameters
from .authors import author_rows
from .brief import brief
from .correction_rows import correction_rows
from .health import health, workspace_rows
from .incidents import incident_in_full, incident_rows
from .listings import hashtag_rows, note_rows, topic_rows
from .post_rows import post_in_full, post_rows, search
from .query import WorkspaceQuery
from .scope import Scope
from .series_rows import chart_rows, series_rows, summary_rows

# The most posts in one list of a record.
MAX_LISTED = 1_000

# The fields of a query that go together.
PERIOD = ("topic", "last", "start", "end", "timezone")
COUNTS = (*PERIOD, "sentiment", "platform", "language", "genre")
POSTS = (*COUNTS, "query", "label", "emotion", "author", "thread")


@dataclass(frozen=True)
class Question:
    name: str
    ask: Callable[[Scope], Any]
    # The fields of a query that it heeds. Any other is refused, since ignoring one would mislead.
    parameters: tuple[str, ...]

    @property
    def description(self) -> str:
        return inspect.getdoc(self.ask) or ""

    @cached_property
    def is_table(self) -> bool:
        return get_origin(get_type_hints(self.ask)["return"]) is Iterator

    @cached_property
    def row_type(self) -> type[Struct]:
        """The type of a table's rows, or of the record."""
        kind: type[Struct] = get_type_hints(self.ask)["return"]
        return get_args(get_args(kind)[0])[0] if self.is_table else kind

    def query(self, given: Mapping[str, object]) -> WorkspaceQuery:
        query = read_parameters(WorkspaceQuery, given, self.parameters, self.name)
        if not self.is_table and (query.limit or 0) > MAX_LISTED:
            raise ParameterError("limit", f"{self.name} lists {MAX_LISTED:,} posts at most")
        return query

    def warning(self, scope: Scope) -> str | None:
        """Says so if the answer is read from posts, and some of the period's have expired."""
        since = scope.status.posts_from
        if "query" not in self.parameters or scope.period[0] >= since:
            return None
        return (
            f"Posts from before {scope.local(since):%Y-%m-%d %H:%M} have expired; series keep them."
        )

    def batches(self, scope: Scope) -> Iterator[list[Struct]]:
        """A table's rows, up to the query's limit."""
        left = scope.query.limit
        for batch in self.ask(scope):
            yield batch[:left]
            if left is not None and (left := left - len(batch)) <= 0:
                return


QUESTIONS = {
    question.name: question
    for question in (
        Question("summary", summary_rows, (*COUNTS, "compare", "limit")),
        Question("series", series_rows, (*COUNTS, "compare", "step", "limit")),
        Question("chart", chart_rows, (*COUNTS, "limit")),
        Question("report", brief, (*POSTS, "limit")),
        Question("posts", post_rows, (*POSTS, "limit")),
        Question("search", search, (*POSTS, "limit")),
        Question("post", post_in_full, ("id", "platform", "key")),
        Question("authors", author_rows, (*POSTS, "limit")),
        Question("hashtags", hashtag_rows, (*POSTS, "limit")),
        Question("incidents", incident_rows, (*PERIOD, "state", "limit")),
        Question("incident", incident_in_full, ("id", "timezone")),
        Question("topics", topic_rows, ("timezone", "limit")),
        Question("notes", note_rows, (*PERIOD, "limit")),
        Question("corrections", correction_rows, ("timezone", "limit")),
        Question("health", health, ("timezone",)),
        Question("workspaces", workspace_rows, ("timezone", "limit")),
    )
}
TABLES = {name: question for name, question in QUESTIONS.items() if question.is_table}
