"""Puts templates on the page, and keeps them fresh.

Users' text reaches the page only this way, or as the options of a list. Streamlit's own labels
and messages are Markdown, in which a post could make the browser fetch an image.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import streamlit as st
from redis import RedisError
from streamlit.components.v2.types import ComponentRenderer

from ...core.errors import MoodvaneError
from ...store.redis.connection import explain
from ..markup import TEMPLATES, render
from ..pages import page
from ..scope import PageScope
from .session import current_scope, current_view, current_wording, go

REFRESH_SECONDS = 4


@cache
def _component() -> ComponentRenderer:
    script = (TEMPLATES / "panel.js").read_text(encoding="utf-8")
    return st.components.v2.component(
        "panel", html='<div class="mv"></div>', js=script, isolate_styles=False
    )


def _mount(key: str, html: str) -> None:
    def follow() -> None:
        if link := st.session_state[key]["go"]:
            go(link)

    data = {"html": html, "view": current_view().to_query(), "language": current_wording().language}
    _component()(key=key, data=data, on_go_change=follow)


def panel(template: str, scope: PageScope, key: str = "", **values: Any) -> None:
    _mount(f"panel_{template}{key}", page(f"{template}.html", scope, **values))


def notice(key: str, title: str, text: str = "", detail: str = "") -> None:
    _mount(f"notice_{key}", render("notice.html", title=title, text=text, detail=detail))


@contextmanager
def explained(key: str) -> Iterator[None]:
    """Turns a failure that the reader can do something about into a notice."""
    words = current_wording()
    try:
        yield
    except MoodvaneError as error:
        notice(key, words("cannot_show"), detail=str(error))
    except RedisError as error:
        notice(key, words("redis_down"), words("redis_down_help"), explain(error))


def live(
    scope: PageScope, draw: Callable[[PageScope], None], every: float | None = REFRESH_SECONDS
) -> None:
    """Draws now, and again while data can still change, without running the rest of the page."""
    moving = not scope.status.finished

    def refresh() -> None:
        with explained(draw.__name__):
            fresh = current_scope()
            if moving and fresh.status.finished:
                st.rerun()
            draw(fresh)

    st.fragment(refresh, run_every=every if moving else None)()
