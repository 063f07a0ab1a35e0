"""What `replay`, `run` and `forget` keep, say and leave behind."""

import json
import os
import signal
import subprocess
import sys
import tarfile
import tempfile
import threading
from pathlib import Path

import msgspec
import pyarrow.parquet as pq
import pytest
from cluster.processes import wait_for
from cluster.topic import volumes
from made_up import DAY, START, dump, post, stored, stream

from moodvane.api import replay as replay_api
from moodvane.api.forget import forget
from moodvane.api.opening import open_store, settings
from moodvane.api.run import monitor
from moodvane.cli.main import main
from moodvane.core.post import Original
from moodvane.store.embedded.server import server_binary

SECRET = "my quokka is ill"


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("MOODVANE_REDIS_URL", raising=False)
    # So that `forget` looks for what killed commands left in a folder of this test's own.
    with tempfile.TemporaryDirectory() as temporary:
        monkeypatch.setenv("TMPDIR", temporary)
        monkeypatch.setattr(tempfile, "tempdir", temporary)
        handler = signal.getsignal(signal.SIGTERM)
        yield
        signal.signal(signal.SIGTERM, handler)


@pytest.fixture
def moodvane(capsys):
    def run(*arguments):
        assert main([*map(str, arguments), "--json"]) == 0, capsys.readouterr().err
        return json.loads(capsys.readouterr().out)

    return run


def write(name, posts, more=b""):
    Path(name).write_bytes(msgspec.json.Encoder().encode_lines(posts) + more)
    return name


def files_with(word, *folders):
    """Parquet is compressed, so it is read as a table."""
    paths = [path for folder in folders for path in Path(folder).rglob("*") if path.is_file()]
    tables = {p: str(pq.read_table(p).to_pylist()) for p in paths if p.suffix == ".parquet"}
    return [p.name for p in paths if word in tables.get(p, "") or word.encode() in p.read_bytes()]


def test_a_capped_replay_says_so_and_a_higher_cap_brings_the_posts_back(moodvane):
    archive = write("a.jsonl", [post(n, n) for n in range(300)])
    for cap, expired in [(50, 250), (50, 250), (120, 180), (1000, 0)]:
        Path("moodvane.toml").write_text(f"[store]\nmax_posts = {cap}\n")
        summary = moodvane("replay", archive)
        assert (summary["accepted"], summary["expired"]) == (300, expired)
        assert any(f"oldest {expired} posts" in note for note in summary["notes"]) == bool(expired)
        with open_store(settings()) as store:
            assert len(stored(store)) == 300 - expired


def test_corrections_are_carried_to_a_replay_with_one_more_topic(moodvane):
    archive = write("a.jsonl", [post(1), post(2, 1)])
    moodvane("replay", archive, "--topic", "acme")
    with open_store(settings()) as store:
        store.edits.correct(stored(store)[0].key, "neutral")
    for _ in range(2):
        summary = moodvane("replay", archive, "--topic", "acme", "--topic", "both=acme OR zorp")
        assert summary["topics"]["both"]["neutral"] == 1
        assert summary["notes"] == [
            "Corrections carried over from other replays of these files: 1."
        ]
    assert moodvane("replay", archive, "--fresh")["labels"]["neutral"] == 0
    assert moodvane("replay", write("b.jsonl", [post(1)]))["labels"]["neutral"] == 0


def test_finished_replays_leave_only_their_rollups_in_memory(moodvane):
    with open_store(settings()) as held:
        for seed in range(10):
            moodvane("replay", write("a.jsonl", stream(2000, seed=seed)), "--topic", "acme")
        with open_store(settings()) as store:
            sizes = {key: held.redis.memory_usage(key, samples=0) for key in dump(store)}
            assert len(stored(store)) == 2000
    assert sum(size for key, size in sizes.items() if b":rollups:" not in key) < 20_000


def test_a_data_folder_can_be_moved(moodvane):
    moodvane("replay", write("a.jsonl", stream(5)), "--data-dir", "here")
    Path("here").rename("there")
    with open_store(settings(data_dir="there")) as store:
        assert len(stored(store)) == 5


def test_an_edit_dated_in_the_future_is_rejected_and_not_applied(moodvane):
    edit = post(1, 70 * 365 * DAY, "changed", action="edit")
    summary = moodvane("replay", write("a.jsonl", [post(1), edit]), "--out", "out.jsonl")
    assert (summary["rejected"], summary["edited"]) == (1, 0)
    assert "changed" not in Path("out.jsonl").read_text()


@pytest.mark.parametrize("how", ["forget", "delete"])
def test_no_file_keeps_the_words(moodvane, how):
    retweet = post("r", 9, "", kind="repost", original=Original(SECRET, "secret-id"))
    posts = [post("secret-id", 5, SECRET), retweet, *stream(9)]
    rejected = b'{"text": "RT my quokka is ill"}\n{"text": "undated, and kept"}\n'
    if how == "delete":
        posts.append(post("secret-id", 99, "", action="delete"))
    moodvane("replay", write("a.jsonl", posts, rejected))
    if how == "forget":
        assert "rejected.jsonl" in files_with("quokka", ".moodvane")
        assert moodvane("forget", "--post", "secret-id").items() >= {"cleaned": 1}.items()
    assert files_with("quokka", ".moodvane", tempfile.gettempdir()) == []
    (rejects,) = Path(".moodvane").rglob("rejected.jsonl")
    assert ["kept" in json.loads(row)["raw"] for row in rejects.read_text().splitlines()] == [0, 1]


def test_forget_says_how_many_retweets_it_cleaned(moodvane, capsys):
    fields = {"kind": "repost", "original": Original(SECRET, "gone")}
    moodvane("replay", write("a.jsonl", [post(n, n, "", **fields) for n in range(3)]))
    assert main(["forget", "--post", "gone"]) == 0
    assert "Cleaned 3 posts" in capsys.readouterr().out


def test_forget_removes_what_a_killed_backtest_left(moodvane):
    moodvane("replay", write("a.jsonl", [post(1, 0, SECRET)]))
    command = [sys.executable, "-m", "moodvane.cli", "backtest", "-"]
    with subprocess.Popen(command, stdin=subprocess.PIPE) as child:
        child.stdin.write(Path("a.jsonl").read_bytes() * 5000)
        child.stdin.flush()
        wait_for(lambda: files_with("quokka", tempfile.gettempdir()))
        moodvane("forget", "--post", "2")
        assert files_with("quokka", tempfile.gettempdir()) == ["input"]  # it is still in use
        child.kill()
    moodvane("forget", "--post", "1")
    assert files_with("quokka", ".moodvane", tempfile.gettempdir()) == []


def test_forget_fails_loudly_when_redis_cannot_write(moodvane, monkeypatch, capsys):
    moodvane("replay", write("a.jsonl", [post("s", 0, SECRET), *stream(900)]))
    # With a limit on the size of its files, the server's writes fail as they do on a full disk.
    limited = Path("limited-server").absolute()
    limited.write_text(f"#!/bin/sh\ntrap '' XFSZ; ulimit -f 8; exec '{server_binary()}' \"$@\"")
    limited.chmod(0o700)
    with monkeypatch.context() as patch:
        patch.setattr("moodvane.store.embedded.server.server_binary", lambda: limited)
        assert main(["forget", "--post", "s"]) == 1
    said = capsys.readouterr()
    assert "disk may be full" in said.err
    assert "Removed" not in said.out
    moodvane("forget", "--post", "s")
    assert files_with("quokka", ".moodvane") == []


def test_forget_fails_loudly_when_the_table_cannot_be_written(moodvane, monkeypatch, capsys):
    moodvane("replay", write("a.jsonl", [post("s", 0, SECRET), *stream(9)]))

    def full(_):
        raise OSError(28, os.strerror(28))

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        assert main(["forget", "--post", "s"]) == 1
    assert "No space left" in capsys.readouterr().err
    moodvane("forget", "--post", "s")
    assert files_with("quokka", ".moodvane") == []


def test_out_is_whole_though_posts_are_forgotten_meanwhile(moodvane, small_files, monkeypatch):
    Path("moodvane.toml").write_text("[store]\nmax_posts = 50\n")
    monkeypatch.setattr("moodvane.worker.replay.REVIEW_SECONDS", 0)
    ids, rows = iter(["399", "200", "300"]), replay_api.scored_posts_of

    def forgetting(*arguments):
        if id := next(ids, None):
            assert forget(settings(), posts=[id]).popitem()[1].removed == 1
        return rows(*arguments)

    monkeypatch.setattr(replay_api, "scored_posts_of", forgetting)
    archive = write("a.jsonl", [post(n, n) for n in range(400)])
    moodvane("replay", archive, "--out", "out.jsonl", "--batch-size", 20)
    written = [json.loads(line)["id"] for line in Path("out.jsonl").read_text().splitlines()]
    assert written == [str(n) for n in range(400) if n not in (200, 300, 399)]


def test_run_on_the_real_crawl_gives_what_its_replay_does(moodvane, data):
    with tarfile.open(data / "streams" / "weibo_covid.tar.xz") as archive:
        crawl = [one for one in archive if one.isfile()][::6]
        archive.extractall("crawl", crawl, filter="data")
    Path("moodvane.toml").write_text(
        '[[topics]]\nname = "wuhan"\nquery = "武汉"\n[[sources.files]]\npath = "crawl"\n', "utf-8"
    )
    summary, stop = moodvane("replay", "crawl"), threading.Event()
    running = threading.Thread(target=monitor, args=(settings(), stop))
    with open_store(settings()) as replayed, open_store(settings(), "live") as live:
        running.start()
        try:
            wait_for(lambda: live.status().counts.read >= summary["read"] or not running.is_alive())
        finally:
            stop.set()
            running.join()
        assert live.status().newest - live.status().first > 60 * DAY
        assert live.status().counts.accepted == summary["accepted"] > 5000
        assert volumes(live) == volumes(replayed)
        assert {one.key for one in stored(live)} == {one.key for one in stored(replayed)}


def test_the_manuals_way_to_read_the_table(moodvane, capsys):
    moodvane("replay", write("a.jsonl", stream(30)), "--topic", "acme", "--workspace", "live")
    page = (Path(__file__).parents[2] / "docs" / "storage.md").read_text("utf-8")
    exec(page.split("```python")[1].split("```")[0], names := {})
    assert len(names["frame"]) == 30
    assert "positive" in capsys.readouterr().out


def test_a_replay_says_why_it_rejected_rows_in_its_summary_alone():
    command = [sys.executable, "-m", "moodvane.cli", "replay", "a.jsonl"]
    write("a.jsonl", [post(1), post(2, -START)])
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "1 rejected: dated before 1981" in done.stdout
    assert done.stderr == ""
