"""Track this too: adds, edits and removes topics, with a preview of what they match."""

from concurrent.futures import ThreadPoolExecutor, wait
from functools import partial
from typing import get_args

import streamlit as st
from msgspec.structs import replace

from ...api.scoring import scorer_for
from ...core.settings.topics import MEASURES, Sensitivity, Topic
from ...core.topics import check_topics
from ...store.search import Selection
from ...worker.topic_backfill import save_topic
from ..scope import PageScope
from .controls import heading
from .panel import explained, notice, panel
from .session import change_view, go, site

PREVIEW = 6


def _save(scope: PageScope, topic: Topic) -> None:
    bar, done = st.progress(0, scope.words("filling_in")), [0.0]
    scorer = partial(scorer_for, site().config.models)
    # On its own thread, since Streamlit ends this one as soon as the reader clicks elsewhere.
    with ThreadPoolExecutor() as pool:
        job = pool.submit(
            save_topic, scope.store, topic, lambda n, of: done.append(n / (of or 1)), scorer
        )
        while not wait([job], timeout=0.3).done:
            bar.progress(min(done[-1], 1.0), scope.words("filling_in"))
        job.result()
    go(scope.topic_link(topic.name))


def _remove(scope: PageScope, name: str) -> None:
    scope.store.topics.remove(name)
    change_view(topic="")


def _fields(scope: PageScope, topic: Topic, is_new: bool) -> Topic:
    words, key = scope.words, f" {scope.view.topic} {scope.view.query}"
    name = st.text_input(words("name"), topic.name, key="name" + key, disabled=not is_new)
    query = st.text_input(
        words("query"), topic.query, key="query" + key, placeholder=words("query_example")
    )
    st.caption(words("query_help"))
    replies = st.checkbox(words("take_replies"), topic.replies, key="replies" + key)
    sentiment = st.segmented_control(
        words("sentiment"),
        MEASURES,
        default=topic.sentiment,
        required=True,
        format_func=lambda measure: words(f"measure_{measure}"),
        help=words("measure_help"),
        key="sentiment" + key,
    )
    sensitivity = st.segmented_control(
        words("sensitivity"),
        get_args(Sensitivity),
        default=topic.sensitivity,
        required=True,
        format_func=lambda level: words(f"sensitivity_{level}"),
        key="sensitivity" + key,
    )
    topic = replace(topic, name=name.strip(), query=query, replies=replies)
    return replace(topic, sentiment=sentiment, sensitivity=sensitivity)


def _editor(scope: PageScope) -> None:
    words, tracked = scope.words, scope.topics.get(scope.view.topic)
    st.subheader(words("edit_topic" if tracked else "new_topic"), anchor=False)
    draft = Topic(scope.view.query.strip('#"'), scope.view.query)
    topic = _fields(scope, tracked.topic if tracked else draft, is_new=not tracked)
    with st.container(horizontal=True, gap="xsmall"):
        save = st.button(words("save_topic"), type="primary")
        if tracked:
            with st.popover(words("remove")):
                st.text(words("remove_topic_help"))
                st.button(words("remove_topic"), on_click=_remove, args=[scope, topic.name])
    with explained("editor"):
        if save and not tracked and topic.name in scope.topics:
            notice("taken", words("name_taken"), detail=topic.name)
        elif save:
            check_topics([topic])
            _save(scope, topic)
        if topic.query.strip():
            where = Selection(query=topic.query)
            panel("preview", scope, found=scope.store.posts.search(where, PREVIEW))


def show(scope: PageScope) -> None:
    heading(scope, scope.words("page_topics"))
    listing, editor = st.columns([5, 6], gap="medium")
    with listing:
        panel("topics", scope)
    with editor, st.container(border=True, key="card_editor"):
        _editor(scope)
