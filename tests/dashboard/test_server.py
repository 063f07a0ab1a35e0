import signal
import socket
import subprocess
import sys

import httpx
import pytest
from starlette.applications import Starlette
from starlette.responses import PlainTextResponse
from starlette.routing import Route, WebSocketRoute
from starlette.testclient import TestClient
from starlette.websockets import WebSocketDisconnect

from moodvane.core.errors import MoodvaneError
from moodvane.core.settings.dashboard import PASSWORD_VARIABLE, TOKEN_VARIABLE, DashboardSettings
from moodvane.dashboard import server
from moodvane.dashboard.gate import WRONG_PASSWORDS_A_MINUTE, Gate

STREAM = "ws://localhost/stream"
API = "/api/v1/topics"


def gated(password="", token="", **settings):
    """A client that calls the gate in this process, with a small app behind it."""

    async def stream(websocket):
        await websocket.accept()
        await websocket.send_text("posts")
        await websocket.close()

    routes = [WebSocketRoute("/stream", stream), Route("/{page:path}", PlainTextResponse("posts"))]
    gate = Gate(
        Starlette(routes=routes),
        PlainTextResponse("api"),
        DashboardSettings(**settings),
        password,
        token,
    )
    return TestClient(gate, "http://localhost")


def streams(client, **headers):
    try:
        with client.websocket_connect(STREAM, headers=headers) as websocket:
            return websocket.receive_text() == "posts"
    except WebSocketDisconnect:
        return False


def test_beyond_loopback_needs_a_password(monkeypatch):
    monkeypatch.setenv(PASSWORD_VARIABLE, "")
    for host in ("0.0.0.0", "::", ""):
        with pytest.raises(MoodvaneError, match=PASSWORD_VARIABLE):
            server.listen(DashboardSettings(host=host))


def test_a_busy_port_is_passed_over_unless_it_was_asked_for(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        port = busy.getsockname()[1]
        with pytest.raises(MoodvaneError, match=f"port {port} is in use"):
            server.listen(DashboardSettings(port=port))
        monkeypatch.setattr(server, "DEFAULT_PORT", port)
        with server.listen(DashboardSettings()) as listener:
            assert listener.getsockname()[1] > port


def test_without_a_password_only_this_machines_own_pages_get_in():
    client = gated()
    assert "default-src 'self'" in client.get("/").headers["content-security-policy"]
    assert streams(client, origin="http://localhost")
    assert client.get("/", headers={"host": "rebound.example"}).status_code == 403
    assert not streams(client, host="rebound.example")
    assert not streams(client, origin="http://other.example")
    assert not streams(client, origin="null")


def test_a_password_guards_pages_downloads_and_the_stream():
    client = gated("密码 1", url="https://mood.example")
    assert client.get("/_stcore/health").status_code == 200
    assert client.get("/download/posts.csv").status_code == 401
    assert not streams(client)
    assert "Wrong password" in client.post("/", data={"password": "guess"}).text
    assert client.post("/", data={"password": "x" * 9000}).status_code == 413

    answer = client.post("/topic?topic=Acme", data={"password": "密码 1"})
    assert (answer.text, answer.url) == ("posts", "http://localhost/topic?topic=Acme")
    assert streams(client, origin="https://mood.example")


def test_guessing_is_slowed():
    client = gated("secret")
    for _ in range(WRONG_PASSWORDS_A_MINUTE):
        assert client.post("/", data={"password": "guess"}).status_code == 401
    assert client.post("/", data={"password": "secret"}).status_code == 429


def bearer(token):
    return {"authorization": f"Bearer {token}"}


def test_without_a_password_the_api_answers_only_this_machines_own_callers():
    client = gated()
    assert client.post(API).text == "api"
    for headers in ({"origin": "http://other.example"}, {"origin": "null"}, {"host": "a.example"}):
        assert client.post(API, headers=headers).status_code == 403


@pytest.mark.parametrize("password", ["secret", ""])
def test_a_token_opens_the_api_and_a_sign_in_does_not(password):
    client = gated(password, "t0ken")
    client.post("/", data={"password": password})
    assert client.get("/").text == "posts"
    for headers in ({}, bearer("secret"), {"authorization": "t0ken"}):
        assert client.get(API, headers=headers).status_code == 401
    assert client.get(API, headers=bearer("t0ken")).text == "api"


def test_a_token_opens_no_page():
    assert gated("secret", "t0ken").get("/", headers=bearer("t0ken")).status_code == 401


def test_with_a_password_and_no_token_the_api_is_shut():
    for token in ("", "secret"):
        answer = gated("secret").get(API, headers=bearer(token))
        assert answer.status_code == 401
        assert TOKEN_VARIABLE in answer.json()["detail"]


def test_guessing_tokens_shuts_out_only_the_guesser():
    guesser = gated("secret", "t0ken")
    for _ in range(WRONG_PASSWORDS_A_MINUTE):
        assert guesser.get(API, headers=bearer("guess")).status_code == 401
    assert guesser.get(API, headers=bearer("t0ken")).status_code == 429
    other = TestClient(guesser.app, "http://localhost", client=("another", 1))
    assert other.get(API, headers=bearer("t0ken")).text == "api"


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_the_server_goes_with_its_command(tmp_path, ending):
    command = [sys.executable, "-m", "moodvane.cli", "dashboard", "--port", "0"]
    absent = f"unix://{tmp_path}/absent.sock"
    with subprocess.Popen([*command, "--redis", absent], stderr=subprocess.PIPE) as process:
        try:
            url = process.stderr.readline().decode().split()[-1]
            assert httpx.get(f"{url}/_stcore/health", trust_env=False, timeout=60).text == "ok"
        finally:
            process.send_signal(ending)
        # The server holds this pipe too, so it ends only when both have gone.
        assert process.communicate(timeout=60)[1] == b""
    assert process.returncode == (0 if ending == signal.SIGTERM else -ending)
