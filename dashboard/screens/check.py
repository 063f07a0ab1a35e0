"""How far off is the model on this topic? Random posts to label, one key press each."""

import streamlit as st

from ...analysis.check_queue import answer_check, posts_to_check
from ...analysis.series_loading import load_series, with_checks
from ...core.errors import NotFoundError
from ...store.checks import Answer
from ..scope import PageScope
from .controls import filters, heading, period
from .panel import explained, panel

KEYS: dict[Answer, str] = {"negative": "1", "neutral": "2", "positive": "3", "skip": "S"}


def _answer(scope: PageScope, key: str, answer: Answer | None, done: list[str]) -> None:
    """`done` holds this reader's answered posts, so that nobody undoes another's."""
    try:
        answer_check(scope, bytes.fromhex(key), answer)
    except NotFoundError:  # the post was deleted meanwhile
        answer = None
    done[:] = [one for one in done if one != key] + [key] * bool(answer)


def show(scope: PageScope) -> None:
    words = scope.words
    heading(scope, "", period, filters)
    with explained("check"):
        scope = scope.asking(sentiment=scope.measure())
        done = st.session_state.setdefault(f"checked {scope.topic} {scope.measure()}", [])
        post = next(iter(posts_to_check(scope, 1)), None)
        panel("check", scope, post=post)
        with st.container(horizontal=True, horizontal_alignment="center", gap="xsmall"):
            # Keyed by the post, so that a press too many can't answer one that was never seen.
            at = post.key if post else ""
            for answer, key in KEYS.items():
                st.button(
                    words(answer),
                    f"{answer} {at}",
                    on_click=_answer,
                    args=[scope, at, answer, done],
                    shortcut=key,
                    disabled=not post,
                )
            st.button(
                words("undo"),
                f"undo {at}",
                on_click=_answer,
                args=[scope, done[-1] if done else "", None, done],
                shortcut="U",
                type="tertiary",
                disabled=not done,
            )
        (series,) = load_series(scope, [scope.topic], scope.buckets()[0])
        panel("check_result", scope, before=series, after=with_checks(scope, series))
