"""Incidents, the open ones first, to acknowledge or mute."""

import time
from functools import partial

import streamlit as st

from ...analysis.evidence import evidence_for
from ...core.durations import DAY, HOUR, WEEK
from ...core.incident import Incident
from ...store.redis.incidents import Incidents
from ..scope import PageScope
from .controls import heading
from .panel import live, notice, panel
from .session import bound

PAGE = 10
MUTES = (HOUR, 8 * HOUR, DAY, WEEK)


def _buttons(scope: PageScope, incident: Incident, muted: bool) -> None:
    words, incidents, topic = scope.words, Incidents(scope.store), incident.topic
    key = f"mute_{incident.id}"
    if incident.resolved is None and not incident.acknowledged:
        seen = partial(incidents.acknowledge, incident.id)
        st.button(words("acknowledge"), incident.id, on_click=seen, type="primary", width="stretch")
    if muted:
        unmute = partial(incidents.unmute, topic)
        st.button(words("unmute"), f"un{key}", on_click=unmute, width="stretch")
    else:
        st.menu_button(
            words("mute"),
            MUTES,
            key=key,
            format_func=words.duration,
            on_click=lambda: incidents.mute(topic, time.time() + st.session_state[key]),
            width="stretch",
        )


def _card(scope: PageScope, incident: Incident, until: float | None) -> None:
    evidence = evidence_for(scope.store, incident) if incident.resolved is None else None
    with st.container(border=True, horizontal=True, wrap=False, key=f"card_{incident.id}"):
        with st.container():
            values = {"incident": incident, "evidence": evidence, "muted_until": until}
            panel("incident", scope, incident.id, **values)
        with st.container(width=150, gap="xsmall"):
            _buttons(scope, incident, muted=until is not None)


def cards(scope: PageScope) -> None:
    words, incidents = scope.words, Incidents(scope.store)
    found = incidents.between(topic=scope.view.only or None)
    found.sort(key=lambda incident: incident.resolved is not None)
    if not found:
        notice("incidents", words("no_incidents"), words("no_incidents_help"))
    shown, mutes = st.session_state.get("incidents_shown", PAGE), incidents.mutes()
    for incident in found[:shown]:
        _card(scope, incident, mutes.get(incident.topic))
    if len(found) > shown:
        more = {"incidents_shown": shown + PAGE}
        st.button(words("more"), on_click=st.session_state.update, args=[more])


def only(scope: PageScope) -> None:
    st.selectbox(
        scope.words("topic"),
        list(dict.fromkeys(["", *scope.topics, scope.view.only])),
        format_func=lambda name: name or scope.words("all_topics"),
        label_visibility="collapsed",
        width=220,
        **bound("only", scope.view.only),
    )


def show(scope: PageScope) -> None:
    heading(scope, scope.words("page_incidents"), only)
    live(scope, cards, every=10)
