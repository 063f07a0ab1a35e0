"""A reader's view applied to a workspace: its query, its wording and its links."""

from functools import cached_property
from typing import Any

from msgspec.structs import replace

from ..analysis.query import read_time, read_zone
from ..analysis.scope import Scope
from ..core.durations import HOUR, MINUTE
from ..core.settings.dashboard import link_time
from ..store.columns import StoredPost
from ..store.redis.topics import ALL_POSTS
from ..store.store import Store
from .view import DETAILS, View, span_text
from .wording import Wording

DEFAULT_RANGE = {"live": "24h", "demo": "6h", "replay": "all"}


def wording_for(view: View, language: str = "", zone: str = "") -> Wording:
    """The view's own language and zone, else those given, else English and UTC."""
    chinese = (view.ui or language).startswith("zh")
    return Wording("zh" if chinese else "en", read_zone(view.zone or zone))


class PageScope(Scope):
    def __init__(self, store: Store, view: View, words: Wording) -> None:
        super().__init__(store, view.workspace_query(words.zone.key))
        self.view, self.words = view, words

    def title(self, topic: str) -> str:
        return self.words("all_posts") if topic == ALL_POSTS else topic

    def toward(self, post: StoredPost) -> str:
        """The topic that a post's label is shown toward, or "" where it is its mood."""
        return self.topic if self.measure() == "toward" and self.topic in post.toward else ""

    @property
    def range(self) -> str:
        return super().range and (self.query.last or DEFAULT_RANGE[self.status.kind])

    @cached_property
    def span(self) -> tuple[float, float]:
        """The selected part of the chart, else all of it."""
        start, _, end = self.view.span.partition("/")
        return (read_time(start, self.zone), read_time(end, self.zone)) if start else self.period

    @property
    def selected(self) -> Scope:
        return self.within(*self.span)

    def link(self, page: str = "", **changes: Any) -> str:
        """The address of a page, this one by default, with the view changed."""
        return f"{page}?{replace(self.view, **changes).to_query()}"

    def topic_link(self, topic: str, span: tuple[float, float] | None = None) -> str:
        """A topic's page. A span is selected, and shown with some time on either side."""
        changes = dict(DETAILS)
        if span:
            start, end = span[0] // MINUTE * MINUTE, span[1] // MINUTE * MINUTE + MINUTE
            margin = max(HOUR, end - start)
            changes["span"] = span_text(start, end)
            changes["start"] = link_time(start - 2 * margin)
            changes["end"] = link_time(end + margin) if end + margin < self.now else ""
        return self.link("topic", topic=topic, **changes)

    def download_link(self, name: str, **changes: Any) -> str:
        settled = {"ui": self.words.language, "zone": self.words.zone.key, "post": ""}
        return self.link(f"download/{name}", workspace=self.store.workspace, **settled, **changes)
