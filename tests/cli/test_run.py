import signal
import subprocess
import sys
import time
from contextlib import contextmanager

import msgspec
from made_up import START, post, stored, totals

from moodvane.api.opening import open_store
from moodvane.cli.main import main
from moodvane.core.config import Config
from moodvane.core.settings.store import StoreSettings


@contextmanager
def running(folder, command, workspace, stop):
    """Yields the command's store, and a function that waits for something to be true of it."""
    words = [sys.executable, "-m", "moodvane.cli", command, "--no-dashboard", "--data-dir", "data"]
    config = Config(store=StoreSettings(data_dir=str(folder / "data")))

    def until(condition):
        deadline = time.monotonic() + 120
        while not condition():
            assert child.poll() is None
            assert time.monotonic() < deadline
            time.sleep(0.1)

    with subprocess.Popen(words, cwd=folder) as child, open_store(config, workspace) as store:
        try:
            yield store, until
        finally:
            child.send_signal(stop)
    assert child.returncode == (-stop if stop == signal.SIGKILL else 0)


def test_run_follows_a_file_through_a_kill_and_counts_each_post_once(tmp_path):
    (tmp_path / "moodvane.toml").write_text(
        '[[topics]]\nname = "acme"\nquery = "acme"\n[[sources.files]]\npath = "crawl.jsonl"\n'
    )

    def crawl(*posts):
        with (tmp_path / "crawl.jsonl").open("ab") as file:
            file.write(msgspec.json.Encoder().encode_lines(posts))

    now = time.time() - START
    crawl(post(1, now), post(2, now))
    with running(tmp_path, "run", "live", signal.SIGKILL) as (store, until):
        until(lambda: store.status().counts.accepted == 2)
    crawl(post(2, now), post(3, now), post(1, now, "", action="delete"))
    with running(tmp_path, "run", "live", signal.SIGTERM) as (store, until):
        until(lambda: store.status().counts.accepted == 3 and store.status().complete_until)
        assert [one.id for one in stored(store)] == ["2", "3"]
        assert sum(totals(store, "acme")) == 2


def test_the_demo_has_history_and_goes_on_live(tmp_path):
    began = time.time()
    with running(tmp_path, "demo", "demo", signal.SIGINT) as (store, until):
        until(lambda: (store.status().newest or 0) > began)
        assert store.status().kind == "demo"
        assert store.status().first < began - 86_400
        assert all(sum(totals(store, tracked.name)) > 100 for tracked in store.topics.all())


def test_run_with_no_source_says_what_to_do(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(["run"]) == 1
    assert "moodvane init" in capsys.readouterr().err
