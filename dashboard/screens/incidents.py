"""Incidents, the open ones first, to acknowledge or mute."""

import time

import streamlit as st

from ...alerts.evidence import gather
from ...core.incident import Incident
from ...store.incidents import Incidents
from ..buckets import DAY, HOUR, WEEK
from ..scope import Scope
from .controls import heading
from .panel import live, notice, panel

PAGE = 10
MUTES = (HOUR, 8 * HOUR, DAY, WEEK)


def _card(scope: Scope, incident: Incident, muted_until: float) -> None:
    words, incidents = scope.words, Incidents(scope.store)
    muted = muted_until > scope.wall_clock
    key, topic = incident.id, incident.topic

    def mute() -> None:
        incidents.mute(topic, time.time() + st.session_state[f"mute_{key}"])

    with st.container(border=True, horizontal=True, wrap=False, key=f"card_{key}"):
        with st.container():
            evidence = gather(scope.store, incident) if incident.resolved is None else None
            until = muted and muted_until
            panel("incident", scope, key, incident=incident, evidence=evidence, muted_until=until)
        with st.container(width=150, gap="xsmall"):
            wide = {"width": "stretch"}
            if incident.resolved is None and not incident.acknowledged:
                act = {"on_click": incidents.acknowledge, "args": [key]}
                st.button(words("acknowledge"), f"see_{key}", type="primary", **act, **wide)
            if muted:
                act = {"on_click": incidents.unmute, "args": [topic]}
                st.button(words("unmute"), f"unmute_{key}", **act, **wide)
            else:
                act = {"on_click": mute, "format_func": words.duration}
                st.menu_button(words("mute"), MUTES, key=f"mute_{key}", **act, **wide)


def cards(scope: Scope) -> None:
    words, incidents = scope.words, Incidents(scope.store)
    found = sorted(incidents.between(), key=lambda incident: incident.resolved is not None)
    if not found:
        notice("incidents", words("no_incidents"), words("no_incidents_help"))
    shown, mutes = st.session_state.get("incidents_shown", PAGE), incidents.mutes()
    for incident in found[:shown]:
        _card(scope, incident, mutes.get(incident.topic, 0))
    if len(found) > shown:
        more = {"incidents_shown": shown + PAGE}
        st.button(words("more"), on_click=st.session_state.update, args=[more])


def show(scope: Scope) -> None:
    heading(scope, scope.words("page_incidents"))
    live(scope, cards, every=10)
