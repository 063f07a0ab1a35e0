"""What a reader is looking at. All of it is in the page's address, so a link shows the same."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any
from urllib.parse import parse_qs, urlencode

import msgspec
from msgspec.structs import asdict

from ..analysis.query import WorkspaceQuery
from ..core.errors import ParameterError
from ..core.parameters import checked
from ..core.settings.dashboard import link_time

# A query's field and a view's have the same name, but for these.
_FROM_QUERY = {"last": "range", "timezone": "zone"}
# The fields that belong to one visit to one page, cleared.
DETAILS = dict.fromkeys(
    ("span", "label", "emotion", "query", "author", "thread", "order", "only", "post"), ""
)


class View(msgspec.Struct, frozen=True, omit_defaults=True, rename={"start": "from", "end": "to"}):
    """The parameters of a page's address. An empty one means the default, or no filter."""

    topic: str = ""
    # One of RANGES, which ends at the newest data and moves with it, unless `from` or `to` is set.
    range: str = ""
    start: str = ""
    end: str = ""
    # The part of the chart that is selected, as "start/end".
    span: str = ""
    platform: str = ""
    language: str = ""
    genre: str = ""
    # "toward" or "mood", in place of each topic's own.
    sentiment: str = ""
    # What the bars of a topic's chart are split by: "emotion" or "genre", in place of sentiment.
    split: str = ""
    label: str = ""
    emotion: str = ""
    query: str = ""
    author: str = ""
    thread: str = ""
    order: str = ""
    # The one topic whose incidents are listed.
    only: str = ""
    # The key of the post that is open, in hexadecimal.
    post: str = ""
    compare: tuple[str, ...] = ()
    workspace: str = ""
    ui: str = ""
    zone: str = ""

    @classmethod
    def from_parameters(cls, parameters: Mapping[str, list[str]]) -> "View":
        values = {key: each if key == "compare" else each[-1] for key, each in parameters.items()}
        return msgspec.convert(values, cls)

    @classmethod
    def from_query(cls, query: str) -> "View":
        return cls.from_parameters(parse_qs(query))

    @classmethod
    def of(cls, query: WorkspaceQuery) -> "View":
        """The view that shows a query."""
        given = {_FROM_QUERY.get(name, name): value for name, value in asdict(query).items()}
        shared = {name: given[name] for name in cls.__struct_fields__ if given.get(name)}
        return cls(**shared)

    def workspace_query(self, zone: str) -> WorkspaceQuery:
        """What the view asks. A value that a query can't take, as in an old link, is left out."""
        given: dict[str, Any] = {"timezone": zone}
        for name in WorkspaceQuery.__struct_fields__:
            if value := getattr(self, _FROM_QUERY.get(name, name), None):
                with suppress(ParameterError):
                    given[name] = checked(WorkspaceQuery, name, value)
        return WorkspaceQuery(**given)

    def parameters(self) -> dict[str, str | list[str]]:
        return {name: value for name, value in msgspec.to_builtins(self).items() if value}

    def to_query(self) -> str:
        return urlencode(self.parameters(), doseq=True, safe=":/")


def span_text(start: float, end: float) -> str:
    return f"{link_time(start)}/{link_time(end)}"
