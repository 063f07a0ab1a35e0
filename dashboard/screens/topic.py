"""What is going on in one topic, and why?"""

import streamlit as st

from ...analysis.drivers import drivers
from ...store.redis.notes import MAX_NOTE_LENGTH, Notes
from ..report import topic_figures
from ..scope import PageScope
from .controls import filters, heading, period, time_input
from .panel import REFRESH_SECONDS, explained, live, panel

POSTS = 20


def notes(scope: PageScope) -> None:
    words, kept = scope.words, Notes(scope.store)
    with st.popover(words("notes")):
        with st.form("note", border=False, clear_on_submit=True, width=340):
            text = st.text_input(words("note"), max_chars=MAX_NOTE_LENGTH)
            at = scope.span[0] if scope.view.span else min(scope.now, scope.period[1] - 1)
            at = time_input(scope, "note_time", at, filled=bool(scope.view.span))
            if st.form_submit_button(words("add_note"), type="primary"):
                with explained("note"):
                    kept.add(scope.topic, at, text)
        for note in kept.between(scope.topic, *scope.period):
            with st.container(horizontal=True, vertical_alignment="center", width=340, wrap=False):
                st.text(f"{words.clock(note.time)}  {note.text}", width="stretch")
                st.button(
                    words("remove"), note.id, type="tertiary", on_click=kept.remove, args=[note.id]
                )


def downloads(scope: PageScope) -> None:
    with st.popover(scope.words("export")):
        panel("downloads", scope)


def chart(scope: PageScope) -> None:
    panel("topic", scope, **topic_figures(scope))


def why(scope: PageScope) -> None:
    found = drivers(scope.selected, POSTS)
    latest = scope.store.posts.latest(scope.selected.selection(), POSTS) if scope.view.order else []
    panel("why", scope, why=found, latest=latest)


def show(scope: PageScope) -> None:
    heading(scope, "", period, filters, notes, downloads)
    live(scope, chart)
    live(scope, why, every=None if scope.view.span else 3 * REFRESH_SECONDS)
