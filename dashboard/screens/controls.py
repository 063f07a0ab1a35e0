"""The controls that several pages share."""

from collections.abc import Callable
from datetime import datetime
from functools import cache
from typing import Literal
from zoneinfo import available_timezones

import streamlit as st

from ...analysis.query import RANGES, YEARS
from ...core.post import GENRES
from ...core.settings.dashboard import link_time
from ...store.redis.topics import ALL_POSTS
from ...store.store import workspaces
from ..scope import PageScope
from ..view import View
from ..wording import Wording
from .panel import live, panel
from .session import bound, change_view, go, show_view, site


def button_type(lit: bool) -> Literal["primary", "secondary"]:
    return "primary" if lit else "secondary"


def heading(scope: PageScope, title: str, *controls: Callable[[PageScope], None]) -> None:
    """The page's title and controls, over a line that says what data this is and how fresh."""
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="heading"):
        if title:
            st.title(title, anchor=False, width="content")
        else:
            topic_list(scope)
        st.space("stretch")
        for control in controls:
            control(scope)
    live(scope, freshness)


def freshness(scope: PageScope) -> None:
    panel("freshness", scope)


def topic_list(scope: PageScope) -> None:
    names = list(dict.fromkeys([ALL_POSTS, *scope.topics, scope.view.topic or ALL_POSTS]))
    st.selectbox(
        scope.words("topic"),
        names,
        format_func=scope.title,
        label_visibility="collapsed",
        width=280,
        **bound("topic", scope.view.topic or ALL_POSTS, author="", thread=""),
    )


def time_input(scope: PageScope, label: str, default: float, filled: bool = True) -> float:
    """Asks for a time. Unless `filled` it starts empty, which stands for the default."""
    zone = scope.words.zone
    first, last = datetime(YEARS.start, 1, 2), datetime(YEARS.stop - 1, 1, 1)
    local = min(max(datetime.fromtimestamp(default, zone).replace(tzinfo=None), first), last)
    # Keyed by the view, not by a default that moves with the clock and would reset the input.
    key = f"{label} {scope.view.to_query()}"
    shown = local if filled else None
    chosen = st.datetime_input(
        scope.words(label), shown, first, last, key=key, format="YYYY-MM-DD", step=60
    )
    return chosen.replace(tzinfo=zone).timestamp() if chosen else default


def period(scope: PageScope) -> None:
    words = scope.words
    st.segmented_control(
        words("range"),
        list(RANGES),
        format_func=lambda name: words(f"range_{name}"),
        label_visibility="collapsed",
        **bound("range", scope.range or None, start="", end="", span=""),
    )
    kind = button_type(lit=not scope.range)
    with st.popover(words("custom"), type=kind), st.form("period", border=False, width=280):
        start = time_input(scope, "from", scope.period[0])
        end = time_input(scope, "to", scope.period[1])
        if st.form_submit_button(words("apply"), type="primary"):
            if start < end:
                go(scope.link(start=link_time(start), end=link_time(end), span=""))
            st.error(words("backwards", span=words.span(start, end)))


def filters(scope: PageScope) -> None:
    words = scope.words
    kind = button_type(lit=bool(scope.view.platform or scope.view.language or scope.view.genre))
    with st.popover(words("filters"), type=kind):
        for field, codes in (scope.facets | {"genre": [*GENRES]}).items():
            chosen = getattr(scope.view, field)
            names = {code: words.name(field, code) or words("any") for code in ["", *codes, chosen]}
            widget = bound(field, chosen)
            st.selectbox(words(field), names, format_func=names.__getitem__, width=220, **widget)


@cache
def _zones() -> list[str]:
    return sorted(available_timezones())


def language_switch(words: Wording) -> None:
    other, name = ("en", "English") if words.language == "zh" else ("zh", "中文")
    st.button(name, type="tertiary", on_click=change_view, kwargs={"ui": other})


def settings(scope: PageScope) -> None:
    words, view = scope.words, scope.view
    with st.popover(words("settings"), type="tertiary"):
        zones = list(dict.fromkeys([*_zones(), words.zone.key]))
        st.selectbox(words("time_zone"), zones, width=420, **bound("zone", words.zone.key))
        names = {scope.store.workspace: scope.store.workspace} | {
            each.name: " · ".join(filter(None, [words(each.kind), each.title, each.name]))
            for each in workspaces(site().redis)
        }
        widget = bound("workspace", scope.store.workspace)
        # Another workspace has other topics and other times.
        widget["on_change"] = lambda: show_view(
            View(workspace=st.session_state[widget["key"]], ui=view.ui, zone=view.zone)
        )
        st.selectbox(words("workspace"), list(names), format_func=names.__getitem__, **widget)
