"""Searches the stored posts with the topic query language."""

import streamlit as st

from ...core.post import EMOTIONS
from ..scope import PageScope
from .controls import filters, heading, period, topic_list
from .panel import explained, panel
from .session import bound

PAGE, MOST = 30, 600


def show(scope: PageScope) -> None:
    words = scope.words
    heading(scope, words("page_search"), period, filters)
    with st.container(horizontal=True, gap="xsmall"):
        st.text_input(
            words("query"),
            placeholder=words("query_example"),
            icon=":material/search:",
            label_visibility="collapsed",
            **bound("query", scope.view.query),
        )
        names = {"": words("any_emotion")} | {one: words(f"emotion_{one}") for one in EMOTIONS}
        st.selectbox(
            words("emotion"),
            names,
            format_func=names.__getitem__,
            label_visibility="collapsed",
            width=170,
            **bound("emotion", scope.query.emotion or ""),
        )
        topic_list(scope)
    with explained("search"):
        key = f"shown {scope.view.query}"
        shown = st.session_state.get(key, PAGE)
        found = scope.store.posts.search(scope.selected.selection(), shown)
        panel("search", scope, found=found)
        if shown < min(found.total, MOST):
            st.button(words("more"), on_click=st.session_state.update, args=[{key: 2 * shown}])
