"""Decides which requests reach the dashboard: pages, their WebSocket and downloads alike."""

import secrets
import time
from collections import deque
from urllib.parse import parse_qs, urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection, Request
from starlette.responses import HTMLResponse, PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from ..core.settings.dashboard import PASSWORD_VARIABLE, DashboardSettings
from .markup import render
from .server import is_loopback

WRONG_PASSWORDS_A_MINUTE = 10
MAX_FORM_BYTES = 4096

HEADERS = {
    # Should a post's text ever slip through as markup, it still could fetch nothing.
    "Content-Security-Policy": "default-src 'self' data: blob: 'unsafe-inline' 'wasm-unsafe-eval'; "
    "form-action 'self'; frame-ancestors 'none'",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def _same(given: str, secret: str) -> bool:
    return secrets.compare_digest(given.encode(), secret.encode())


class Gate:
    def __init__(self, app: ASGIApp, settings: DashboardSettings, password: str) -> None:
        self.app = app
        self.password = password
        self.public_address = urlsplit(settings.url).netloc
        self.cookie = f"moodvane_{settings.port}"  # browsers share cookies between ports
        self.token = secrets.token_urlsafe()
        self.failures: deque[float] = deque(maxlen=WRONG_PASSWORDS_A_MINUTE)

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
        if signed_in and not refusal:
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

    async def sign_in(self, request: Request) -> Response:
        if request.method != "POST":
            return HTMLResponse(render("sign_in.html", problem=""), 401)
        form = b""
        async for chunk in request.stream():
            form += chunk
            if len(form) > MAX_FORM_BYTES:
                return PlainTextResponse("The form is too large.", 413)
        now = time.monotonic()
        if len(self.failures) == self.failures.maxlen and now - self.failures[0] < 60:
            return HTMLResponse(render("sign_in.html", problem="locked"), 429)
        if not _same(parse_qs(form.decode("latin-1")).get("password", [""])[0], self.password):
            self.failures.append(now)
            return HTMLResponse(render("sign_in.html", problem="wrong"), 401)
        # Back to the same address, so that an alert's link survives signing in.
        response = RedirectResponse(f"?{request.url.query}", 303)
        secure = request.headers.get("origin", "").startswith("https:")
        response.set_cookie(self.cookie, self.token, httponly=True, samesite="lax", secure=secure)
        return response
