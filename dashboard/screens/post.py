"""Is that label right? One post, in a drawer over any page."""

import streamlit as st

from ...core.post import LABELS
from ...core.settings.models import ModelSettings
from ...models import load
from ...models.scorer import Scorer
from ..post_detail import story
from ..scope import Scope
from .controls import button_type
from .panel import explained, notice, panel
from .session import change_view, site


@st.cache_resource(show_spinner=False)
def _scorer(_models: ModelSettings) -> Scorer:
    return load(_models.folder, en=_models.en, zh=_models.zh)


def _drawer(scope: Scope) -> None:
    words = scope.words
    with explained("post"):
        found = story(scope.store, _scorer(site().config.models), scope.view.post)
        if found is None:
            notice("post", words("post_gone"), words("post_gone_help"))
            return
        panel("post", scope, story=found)
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="fix"):
            st.text(words("correct_label"), width="stretch")
            for label in LABELS:
                kind = button_type(lit=label == found.post.label)
                if st.button(words(label), key=f"correct_{label}", type=kind):
                    scope.store.edits.correct(found.post.key, label)
                    st.rerun()
        panel("post_context", scope, story=found)


def open_post(scope: Scope) -> None:
    drawer = st.dialog(
        scope.words("post"), width=620, position="right", on_dismiss=lambda: change_view(post="")
    )
    drawer(_drawer)(scope)
