"""One reader's session: their view, kept in the page's address, and the store behind it."""

from dataclasses import dataclass
from typing import Any

import streamlit as st
from msgspec.structs import replace

from ...core.config import Config
from ...core.errors import MoodvaneError
from ...store.connection import Client
from ...store.store import Store, workspace_names
from ..scope import Scope, wording_for
from ..view import DETAILS, View
from ..wording import Wording


@dataclass(frozen=True)
class Site:
    """What every session of this server shares."""

    config: Config
    redis: Client
    workspace: str  # empty for the one used last


def site() -> Site:
    shared: Site = st.session_state["site"]
    return shared


def current_view() -> View:
    parameters = {name: st.query_params.get_all(name) for name in st.query_params}
    return View.from_parameters(parameters)


def show_view(view: View) -> None:
    st.session_state["view"] = view
    if view != current_view():
        st.query_params.from_dict(view.parameters())


def change_view(**changes: Any) -> None:
    show_view(replace(current_view(), **changes))


def restore_view() -> None:
    """The menu clears the address, yet the topic and range should follow the reader."""
    last = st.session_state.get("view", View())
    show_view(current_view() if st.query_params else replace(last, **DETAILS))


def current_wording() -> Wording:
    settings, view = site().config.dashboard, current_view()
    language = (st.context.locale or "") if settings.language == "auto" else settings.language
    try:
        return wording_for(view, language, settings.timezone or st.context.timezone or "")
    except MoodvaneError:  # every page names its zone, so falling back hides nothing
        return wording_for(replace(view, zone=""), language, settings.timezone)


def current_scope() -> Scope:
    view, shared = current_view(), site()
    name = view.workspace or shared.workspace or [*workspace_names(shared.redis), "live"][0]
    return Scope(Store(shared.redis, name, shared.config.store), view, current_wording())


def bound(field: str, value: object, **resets: str) -> dict[str, Any]:
    """Arguments for a widget that shows `value` and changes one field of the view."""
    key = f"view_{field}"
    # Only when the view has moved, or a refresh would undo what is being typed.
    if key not in st.session_state or st.session_state.get(f"{key}_shown") != value:
        st.session_state[key] = st.session_state[f"{key}_shown"] = value

    def changed() -> None:
        chosen = st.session_state[key] or ""
        change_view(**{field: tuple(chosen) if isinstance(value, list) else chosen}, **resets)

    return {"key": key, "on_change": changed}
