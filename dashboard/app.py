"""The dashboard's process, which server.py starts: Streamlit and the API behind the gate."""

import gc
import os
import socket
import sys
import threading
from functools import partial

import msgspec
import streamlit as st
import uvicorn
from streamlit.web.bootstrap import load_config_options

from ..api.http.app import http_api
from ..core.settings.dashboard import PASSWORD_VARIABLE, TOKEN_VARIABLE
from ..store.store import connect
from .downloads import download_route
from .gate import Gate
from .screens.main import show, show_fault
from .screens.session import Site
from .server import Launch

STREAMLIT_OPTIONS = {
    "browser.gatherUsageStats": False,
    "client.showErrorDetails": "none",
    "client.showErrorLinks": False,
    "client.toolbarMode": "minimal",
    "global.developmentMode": False,
    "logger.enableRich": False,
    "logger.level": "warning",
    # A full collection after every run would cost more than drawing most pages.
    "runner.postScriptGC": False,
    "server.baseUrlPath": "",
    "server.enableAgentApi": False,
    "server.fileWatcherType": "none",
    "server.headless": True,
    "server.maxUploadSize": 1,
    "theme.base": "light",
    "theme.backgroundColor": "#f6f7f9",
    "theme.baseFontSize": 14,
    "theme.baseRadius": "6px",
    "theme.borderColor": "#d5dae1",
    "theme.codeTextColor": "#1c2430",
    "theme.primaryColor": "#1f66ad",
    "theme.secondaryBackgroundColor": "#ffffff",
    "theme.showWidgetBorder": True,
    "theme.textColor": "#1c2430",
}


def exit_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)


def main() -> None:
    launch = msgspec.json.decode(sys.stdin.buffer.readline(), type=Launch)
    threading.Thread(target=exit_with_parent, daemon=True).start()
    settings = launch.config.dashboard
    origins = [settings.url] if settings.url else []
    load_config_options(STREAMLIT_OPTIONS | {"server.corsAllowedOrigins": origins})
    site = Site(launch.config, connect(launch.redis_url), launch.workspace)
    routes = [download_route(site.redis, site.config)]
    app = st.App(partial(show, site), routes=routes, on_script_error=show_fault)
    api = http_api(site.config, site.redis, site.workspace)
    password, token = (os.environ.get(name, "") for name in (PASSWORD_VARIABLE, TOKEN_VARIABLE))
    gate = Gate(app, api, settings, password, token.strip())
    gc.freeze()
    server = uvicorn.Server(uvicorn.Config(gate, log_level="warning", server_header=False))
    server.run([socket.socket(fileno=launch.listener)])


if __name__ == "__main__":
    main()
