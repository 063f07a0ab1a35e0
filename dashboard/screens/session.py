"""One reader's session: their view, kept in the page's address, and the store behind it."""

from dataclasses import dataclass
from typing import Any, NoReturn

import streamlit as st
from msgspec.structs import replace

from ...core.config import Config
from ...core.errors import MoodvaneError
from ...store.redis.connection import Client
from ...store.store import Store, workspace_names
from ..scope import PageScope, wording_for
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
    # Not read from the address: a refresh that was already on its way carries the old one.
    view: View = st.session_state["view"]
    return view


def _address() -> View:
    return View.from_parameters({name: st.query_params.get_all(name) for name in st.query_params})


def show_view(view: View) -> None:
    st.session_state["view"] = view
    if view != _address():
        st.query_params.from_dict(view.parameters())


def change_view(**changes: Any) -> None:
    show_view(replace(current_view(), **changes))


def go(link: str) -> NoReturn:
    """Follows a link of PageScope.link. main.py, which knows the pages, does the rest."""
    st.session_state["destination"] = link
    st.rerun()


def restore_view() -> None:
    """Takes the view from a link or the address. The menu clears that, and keeps the view."""
    if link := st.session_state.get("destination"):
        st.session_state["view"] = View.from_query(link.partition("?")[2])
    elif st.query_params:
        st.session_state["view"] = _address()
    else:
        st.session_state["view"] = replace(st.session_state.get("view", View()), **DETAILS)


def current_wording() -> Wording:
    settings, view = site().config.dashboard, current_view()
    language = (st.context.locale or "") if settings.language == "auto" else settings.language
    try:
        return wording_for(view, language, settings.timezone or st.context.timezone or "")
    except MoodvaneError:  # every page names its zone, so falling back hides nothing
        return wording_for(replace(view, zone=""), language, settings.timezone)


def current_scope() -> PageScope:
    view, shared = current_view(), site()
    name = view.workspace or shared.workspace or [*workspace_names(shared.redis), "live"][0]
    return PageScope(Store(shared.redis, name, shared.config.store), view, current_wording())


def bound(field: str, value: object, **resets: str) -> dict[str, Any]:
    """Arguments for a widget that shows `value` and changes one field of the view."""
    key = f"view_{field}"
    st.session_state[key] = value

    def changed() -> None:
        if (chosen := st.session_state[key] or "") != (value or ""):
            change_view(**{field: tuple(chosen) if isinstance(value, list) else chosen}, **resets)

    return {"key": key, "on_change": changed}
