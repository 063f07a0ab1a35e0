"""The frame around every page: the menu, the style, and what to show when there is no data."""

from collections.abc import Callable
from functools import partial

import streamlit as st
from redis import RedisError

from ..markup import TEMPLATES
from ..pages import STYLE
from ..scope import PageScope
from . import check, compare, health, incidents, overview, search, topic, topics
from .controls import heading, language_switch, settings
from .panel import REFRESH_SECONDS, explained, panel
from .post import open_post
from .session import (
    Site,
    change_view,
    current_scope,
    current_view,
    current_wording,
    restore_view,
    show_view,
    site,
)

PAGES: dict[str, Callable[[PageScope], None]] = {
    "overview": overview.show,
    "topic": topic.show,
    "search": search.show,
    "compare": compare.show,
    "check": check.show,
    "incidents": incidents.show,
    "topics": topics.show,
    "health": health.show,
}
USEFUL_WHEN_EMPTY = ("topics", "health")

_LOGO = (TEMPLATES / "logo.svg").read_text(encoding="utf-8")
_ICON = (TEMPLATES / "icon.svg").read_text(encoding="utf-8")
_STYLE = (TEMPLATES / "streamlit.css").read_text(encoding="utf-8") + STYLE


def _state() -> str:
    try:
        return "empty" if current_scope().status.newest is None else "ready"
    except RedisError:
        return "down"


def _rerun_on_change(was: str) -> None:
    if _state() != was:
        st.rerun()


def _page(name: str) -> None:
    with st.container(key="corner", horizontal=True, width="content"):
        language_switch(current_wording())
        corner = st.container(width="content")
    with explained("page"):
        state = _state()
        with corner:
            st.fragment(_rerun_on_change, run_every=REFRESH_SECONDS)(state)
        if state == "ready" and not (site().workspace or current_view().workspace):
            # Or a replay that someone else starts would take this reader's page over.
            change_view(workspace=current_scope().store.workspace)
        scope = current_scope()
        with corner:
            settings(scope)
        with st.container(key="drawer"):  # always there, so that opening a post moves nothing
            if scope.view.post:
                open_post(scope)
        if state == "empty" and name not in USEFUL_WHEN_EMPTY:
            heading(scope, scope.words(f"page_{name}"))
            panel("empty", scope)
        else:
            PAGES[name](scope)


def show_fault(_: Exception) -> bool:
    """Says that the page failed, in place of Streamlit's message, which speaks of its cloud."""
    st.error(current_wording()("fault"))
    return True


def show(shared: Site) -> None:
    st.session_state["site"] = shared
    restore_view()
    words = current_wording()
    pages = {
        name: st.Page(
            partial(_page, name),
            title=words(f"page_{name}"),
            url_path=name,
            default=name == "overview",
        )
        for name in PAGES
    }
    current = st.navigation(list(pages.values()), position="top")
    wanted = pages.get(st.session_state.get("destination", "").partition("?")[0], current)
    if wanted is not current:
        st.switch_page(wanted, query_params=current_view().parameters())
    st.session_state.pop("destination", None)
    show_view(current_view())
    st.set_page_config(f"{current.title} · Moodvane", _ICON, layout="wide")
    st.logo(_LOGO)
    st.html(f"<style>{_STYLE}</style>")
    current.run()
