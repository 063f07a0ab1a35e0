"""Is that label right? One post, in a drawer over any page."""

import streamlit as st

from ...analysis.post_detail import post_detail
from ...api.scoring import scorer_for
from ...core.post import LABELS
from ..scope import PageScope
from .controls import button_type
from .panel import explained, notice, panel
from .session import change_view, site


def _drawer(scope: PageScope) -> None:
    words = scope.words
    with explained("post"):
        found = post_detail(scope.store, scorer_for(site().config.models), scope.view.post)
        if found is None:
            notice("post", words("post_gone"), words("post_gone_help"))
            return
        panel("post", scope, detail=found)
        post, topic = found.post, scope.toward(found.post)
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="fix"):
            asked = words("correct_toward", topic=topic) if topic else words("correct_label")
            st.text(asked, width="stretch")
            for label in LABELS:
                kind = button_type(lit=label == (post.toward[topic] if topic else post).label)
                if st.button(words(label), key=f"correct_{label}", type=kind):
                    scope.store.edits.correct(post.key, label, scope.topics.get(topic))
                    st.rerun()
        panel("post_context", scope, detail=found)


def open_post(scope: PageScope) -> None:
    drawer = st.dialog(
        scope.words("post"), width=620, position="right", on_dismiss=lambda: change_view(post="")
    )
    drawer(_drawer)(scope)
