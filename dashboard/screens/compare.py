"""Against the competitor? Topics side by side."""

import streamlit as st

from ...analysis.topic_summary import topic_summaries, voice_shares
from ..figures import comparison_chart
from ..scope import PageScope
from .controls import filters, heading, period
from .panel import live, notice, panel
from .session import bound

MOST = 6  # as many as there are colours that everyone can tell apart


def _chosen(scope: PageScope) -> list[str]:
    chosen = [name for name in dict.fromkeys(scope.view.compare) if name in scope.topics]
    first = [scope.view.topic] if scope.view.topic in scope.topics else []
    return chosen[:MOST] or list(dict.fromkeys([*first, *scope.topics]))[:3]


def comparison(scope: PageScope) -> None:
    names = _chosen(scope)
    found = sorted(topic_summaries(scope, names), key=lambda each: names.index(each.series.topic))
    all_series = [summary.series for summary in found]
    chart = comparison_chart(scope, all_series, found[0].step)
    panel("compare", scope, summaries=found, shares=voice_shares(all_series)[1], chart=chart)


def show(scope: PageScope) -> None:
    words = scope.words
    heading(scope, words("page_compare"), period, filters)
    if len(scope.topics) < 2:
        notice("compare", words("compare_needs_two"), words("compare_needs_two_help"))
        return
    st.multiselect(
        words("page_topics"),
        list(scope.topics),
        max_selections=MOST,
        select_all=False,
        placeholder=words("choose_topics"),
        label_visibility="collapsed",
        **bound("compare", _chosen(scope)),
    )
    live(scope, comparison)
