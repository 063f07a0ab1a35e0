import os
import signal
import socket
import stat
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

from moodvane.cli.options import open_store
from moodvane.core.config import Config
from moodvane.core.errors import MoodvaneError
from moodvane.core.settings.store import StoreSettings
from moodvane.store.connection import connect
from moodvane.store.embedded import embedded_server, server_binary

HOLD = """
import pathlib, sys
from moodvane.store.connection import connect
from moodvane.store.embedded import embedded_server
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


@contextmanager
def own_server(folder, *options):
    """Yields its port, for which the options say PORT."""
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    words = [str(word).replace("PORT", str(port)) for word in options]
    command = [server_binary(), "--bind", "127.0.0.1", "--save", "", *words]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE) as server:
        try:
            assert any(b"Ready to accept" in line for line in server.stdout)
            yield port
        finally:
            server.kill()


def test_a_password_is_used_and_never_shown(tmp_path):
    with own_server(tmp_path, "--port", "PORT", "--requirepass", "s3cret") as port:
        with open_store(configured(redis=f"redis://:s3cret@127.0.0.1:{port}"), "live") as store:
            store.start()
        for password, advice in [("wr0ng", "refused the password"), ("wr0ng/x", "percent")]:
            config = configured(redis=f"redis://:{password}@127.0.0.1:{port}")
            with pytest.raises(MoodvaneError, match=advice) as refusal, open_store(config):
                pass
            assert "wr0ng" not in str(refusal.value)
