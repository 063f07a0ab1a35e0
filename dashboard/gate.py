"""Decides which requests reach the dashboard: pages, their WebSocket, downloads and the API."""

import secrets
import time
from collections import deque
from functools import lru_cache
from urllib.parse import parse_qs, urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection, Request
from starlette.responses import HTMLResponse, PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from ..api.http.app import json_response
from ..core.settings.dashboard import PASSWORD_VARIABLE, TOKEN_VARIABLE, DashboardSettings
from .markup import render
from .server import is_loopback

WRONG_PASSWORDS_A_MINUTE = 10
MAX_FORM_BYTES = 4096
REMEMBERED_CLIENTS = 1024

HEADERS = {
    # Should a post's text ever slip through as markup, it still could fetch nothing.
    "Content-Security-Policy": "default-src 'self' data: blob: 'unsafe-inline' 'wasm-unsafe-eval'; "
    "form-action 'self'; frame-ancestors 'none'",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def _same(given: str, secret: str) -> bool:
    return secrets.compare_digest(given.encode(), secret.encode())


class Guesses:
    """The times of the latest wrong guesses at a secret."""

    def __init__(self) -> None:
        self.times: deque[float] = deque(maxlen=WRONG_PASSWORDS_A_MINUTE)

    def too_many(self) -> bool:
        return len(self.times) == self.times.maxlen and time.monotonic() - self.times[0] < 60

    def is_right(self, given: str, secret: str) -> bool:
        if not (right := _same(given, secret)):
            self.times.append(time.monotonic())
        return right


class Gate:
    def __init__(
        self, app: ASGIApp, api: ASGIApp, settings: DashboardSettings, password: str, api_token: str
    ) -> None:
        self.app, self.api = app, api
        self.password, self.api_token = password, api_token
        self.public_address = urlsplit(settings.url).netloc
        self.cookie = f"moodvane_{settings.port}"  # browsers share cookies between ports
        self.token = secrets.token_urlsafe()
        self.wrong_passwords = Guesses()
        # By address, or one panel with an old token would shut every other program out.
        self.wrong_tokens = lru_cache(REMEMBERED_CLIENTS)(lambda _address: Guesses())

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan" or scope["path"] == "/_stcore/health":
            return await self.app(scope, receive, send)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        connection = HTTPConnection(scope)
        signed_in = not self.password or _same(connection.cookies.get(self.cookie, ""), self.token)
        refusal = self.refusal(connection)
        answer: ASGIApp
        if scope["type"] == "http" and scope["path"].startswith("/api/"):
            answer = (
                json_response({"detail": refusal}, 403) if refusal else self.api_for(connection)
            )
        elif signed_in and not refusal:
            answer = self.app
        elif scope["type"] == "websocket":
            answer = WebSocketClose(1008)
        elif refusal:
            answer = PlainTextResponse(refusal, 403)
        else:
            answer = await self.sign_in(Request(scope, receive))
        return await answer(scope, receive, send_with_headers)

    def refusal(self, connection: HTTPConnection) -> str:
        host = connection.headers.get("host", "")
        # Another name here means a proxy, or a web site that points its name at this machine.
        if not self.password and not is_loopback(connection.url.hostname or ""):
            return f"Open this dashboard as localhost, or give it a {PASSWORD_VARIABLE}."
        # Refused here, since Streamlit would ask an outside service about an unknown origin.
        origin = connection.headers.get("origin")
        if origin and origin.partition("://")[2] not in {host, self.public_address or host}:
            return "This request came from another site. Behind a proxy, set [dashboard] url."
        return ""

    def api_for(self, connection: HTTPConnection) -> ASGIApp:
        """The API, or a refusal. A sign-in doesn't count: a browser sends its cookie unasked."""
        if not self.password and not self.api_token:
            return self.api
        scheme, _, given = connection.headers.get("authorization", "").partition(" ")
        guesses = self.wrong_tokens(connection.client and connection.client.host)
        if guesses.too_many():
            wait = {"Retry-After": "60"}
            return json_response({"detail": "Too many wrong tokens: wait a minute."}, 429, wait)
        offered = self.api_token and scheme.lower() == "bearer"
        if offered and guesses.is_right(given.strip(), self.api_token):
            return self.api
        detail = f"Send the server's {TOKEN_VARIABLE} as Authorization: Bearer TOKEN."
        if not self.api_token:
            detail = f"This dashboard has a password, so its API needs {TOKEN_VARIABLE} set too."
        return json_response({"detail": detail}, 401, {"WWW-Authenticate": "Bearer"})

    async def sign_in(self, request: Request) -> Response:
        if request.method != "POST":
            return HTMLResponse(render("sign_in.html", problem=""), 401)
        form = b""
        async for chunk in request.stream():
            form += chunk
            if len(form) > MAX_FORM_BYTES:
                return PlainTextResponse("The form is too large.", 413)
        if self.wrong_passwords.too_many():
            return HTMLResponse(render("sign_in.html", problem="locked"), 429)
        given = parse_qs(form.decode("latin-1")).get("password", [""])[0]
        if not self.wrong_passwords.is_right(given, self.password):
            return HTMLResponse(render("sign_in.html", problem="wrong"), 401)
        # Back to the same address, so that an alert's link survives signing in.
        response = RedirectResponse(f"?{request.url.query}", 303)
        secure = request.headers.get("origin", "").startswith("https:")
        response.set_cookie(self.cookie, self.token, httponly=True, samesite="lax", secure=secure)
        return response
