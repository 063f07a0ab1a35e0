import os
import signal
import socket
import socketserver
import ssl
import stat
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from select import select

import pytest

from moodvane.api.opening import open_store
from moodvane.core.config import Config
from moodvane.core.errors import MoodvaneError
from moodvane.core.settings.store import StoreSettings
from moodvane.store.embedded.server import embedded_server
from moodvane.store.redis.connection import connect

HOLD = """
import pathlib, sys
from moodvane.store.redis.connection import connect
from moodvane.store.embedded.server import embedded_server
with embedded_server(pathlib.Path(sys.argv[1])) as url:
    connect(url).set("kept", "yes")
    print(connect(url).info()["process_id"], flush=True)
    sys.stdin.read()
"""


def running(pid):
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return False
    return True


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def configured(**settings):
    return Config(store=StoreSettings(**{name: str(value) for name, value in settings.items()}))


@pytest.mark.parametrize("death", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_no_server_outlives_its_user_and_the_folder_opens_again(tmp_path, death):
    command, pipe = [sys.executable, "-c", HOLD, tmp_path], subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, start_new_session=True) as user:
        server = int(user.stdout.readline())
        os.killpg(user.pid, death)
    wait_until(lambda: not running(server))
    with embedded_server(tmp_path) as url:
        assert connect(url).get("kept") == b"yes"


def test_commands_share_one_private_server_until_the_last_leaves(tmp_path):
    folder = tmp_path / ("数据 folder #1 " * 9)
    first = embedded_server(folder)
    url = first.__enter__()
    with embedded_server(folder) as same:
        first.__exit__(None, None, None)
        about = connect(same).info()
        assert (same, about["tcp_port"]) == (url, 0)
        for private in (folder, Path(url.removeprefix("unix://")).parent):
            assert stat.S_IMODE(private.stat().st_mode) == 0o700
    assert not running(about["process_id"])


def test_a_second_pipeline_on_one_workspace_is_refused(tmp_path):
    config = configured(data_dir=tmp_path)
    with open_store(config, "one", pipeline=True), open_store(config, "two", pipeline=True):
        with open_store(config, "one") as reader:
            reader.ping()
        with pytest.raises(MoodvaneError, match="already writing"):
            open_store(config, "one", pipeline=True).__enter__()


def test_the_latest_workspace_is_the_default(tmp_path):
    config = configured(data_dir=tmp_path)
    with open_store(config, "earlier") as earlier, open_store(config, "later") as later:
        earlier.start()
        later.start()
        with open_store(config) as store:
            assert store.workspace == "later"


def test_damaged_files_get_the_servers_own_words(tmp_path):
    with embedded_server(tmp_path) as url:
        connect(url).set("a", "b")
    for log in tmp_path.rglob("*.incr.aof"):
        log.write_bytes(b"nonsense\r\n" * 9)
    with pytest.raises(MoodvaneError, match="Bad file format"), embedded_server(tmp_path):
        pass


@pytest.fixture
def guarded(tmp_path):
    """The URL, but for its password, of a server that has one and is reached through TLS."""
    make = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem"
    make += " -out cert.pem -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(make.split(), cwd=tmp_path, check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(tmp_path / "cert.pem", tmp_path / "key.pem")

    # The embedded server is built without TLS, so this stands in front of it.
    class Tunnel(socketserver.BaseRequestHandler):
        def handle(self):
            with (
                suppress(OSError),
                tls.wrap_socket(self.request, server_side=True) as outer,
                socket.socket(socket.AF_UNIX) as inner,
            ):
                inner.connect(url.removeprefix("unix://"))
                while data := (side := select([outer, inner], [], [])[0][0]).recv(1 << 16):
                    (inner if side is outer else outer).sendall(data)

    with (
        embedded_server(tmp_path) as url,
        connect(url) as admin,
        socketserver.ThreadingTCPServer(("127.0.0.1", 0), Tunnel) as server,
    ):
        admin.config_set("requirepass", "s3cret")
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield f"rediss://:{{}}@127.0.0.1:{server.server_address[1]}?ssl_ca_certs={tmp_path}/cert.pem"
        server.shutdown()
        admin.config_set("requirepass", "")


def test_a_password_and_tls_are_checked_and_the_password_never_shown(guarded):
    with open_store(configured(redis=guarded.format("s3cret")), "live") as store:
        store.start()
    for url, advice in [
        (guarded.format("wr0ng"), "refused the password"),
        (guarded.format("wr0ng/x"), "percent-encoded"),
        (guarded.format("wr0ng").partition("?")[0], "certificate"),
    ]:
        with pytest.raises(MoodvaneError, match=advice) as refusal:
            open_store(configured(redis=url)).__enter__()
        assert "wr0ng" not in str(refusal.value)


def test_it_starts_after_a_power_cut_has_left_zeros_in_its_log(tmp_path):
    with embedded_server(tmp_path) as url, connect(url) as redis:
        redis.set("kept", b"ends with zeros\0\0")
    (log,) = tmp_path.glob("redis/appendonlydir/*.incr.aof")
    for cut_short in (b"", b"*3\r\n$3\r\nSET\r\n$4\r\nlo"):
        log.write_bytes(log.read_bytes() + cut_short + bytes(100_000))
        with embedded_server(tmp_path) as url, connect(url) as redis:
            assert redis.get("kept") == b"ends with zeros\0\0"


@pytest.mark.parametrize("query", ["colour=red", "ssl_ca_certs=ca.pem", "db=x"])
def test_a_wrong_parameter_in_the_url_gets_a_message(query):
    with pytest.raises(MoodvaneError, match="the Redis URL") as error:
        connect(f"redis://:hunter2@127.0.0.1:1?{query}")
    assert "hunter2" not in str(error.value)
