"""The commands as users run them, in this process unless a test needs to kill one."""

import json
import signal
import subprocess
import sys
import time
from pathlib import Path

import msgspec
import pytest
from made_up import START, post, rollups, stored, stream
from redis_server import fill

from moodvane.api.opening import open_store
from moodvane.cli.main import main
from moodvane.core.config import Config
from moodvane.core.settings.store import StoreSettings
from moodvane.ingest.batch import Batch
from moodvane.store.embedded.server import server_binary
from moodvane.worker.pacing import LONGEST_WAIT, paced
from moodvane.worker.pipeline import Pipeline

TOPIC = ("--topic", "acme=acme")


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("MOODVANE_REDIS_URL", raising=False)
    handler = signal.getsignal(signal.SIGTERM)
    yield
    signal.signal(signal.SIGTERM, handler)


@pytest.fixture
def replay(capsys):
    def run(*arguments):
        assert main(["replay", *map(str, arguments), "--json"]) == 0, capsys.readouterr().err
        return json.loads(capsys.readouterr().out)

    return run


def opened(workspace=""):
    return open_store(Config(store=StoreSettings(workspace=workspace)))


def write(name, posts, *more):
    Path(name).write_bytes(msgspec.json.Encoder().encode_lines(posts) + b"\n".join(more))
    return name


def messy_archive():
    posts = stream(300)
    edit, delete = post(7, 9000, "acme is awful", action="edit"), post(9, 50, "", action="delete")
    future = post("future", time.time() - START + 86_400)
    notice, cut = b'{"limit": {"track": 5}}', b'{"text": "cu'
    return write("a.jsonl", [*posts[::-1], *posts[:4], edit, delete, future], notice, cut)


def test_the_summary_accounts_for_every_row(replay):
    summary = replay(messy_archive(), *TOPIC, "--out", "out.jsonl")
    counts = {"read": 309, "accepted": 300, "duplicate": 5, "rejected": 2, "ignored": 2}
    assert summary.items() >= (counts | {"edited": 1, "deleted": 1}).items()
    rejected = Path(summary["rejected_file"]).read_text().splitlines()
    assert json.loads(rejected[0])["place"] == "a.jsonl:309"
    assert len(rejected) == sum(summary["rejected_reasons"].values()) == 2
    out = {one["id"]: one for one in map(json.loads, Path("out.jsonl").read_text().splitlines())}
    assert out.keys() == set(map(str, range(300))) - {"9"}
    assert out["7"]["text"] == "acme is awful"
    assert summary["topics"]["acme"]["posts"] == sum(
        "acme" in one["topics"] for one in out.values()
    )


@pytest.mark.parametrize("max_posts", [2_000_000, 50])
def test_interrupted_and_at_another_batch_size_it_ends_the_same(replay, monkeypatch, max_posts):
    Path("moodvane.toml").write_text(f"[store]\nmax_posts = {max_posts}\n")
    monkeypatch.setattr("moodvane.worker.replay.REVIEW_SECONDS", 0)
    archive = write("a.jsonl", stream(300), b"junk") if max_posts == 50 else messy_archive()
    command = [archive, *TOPIC, "--out", "out.csv"]

    def results(*options):
        summary = replay(*command, *options)
        with opened() as store:
            return summary, Path("out.csv").read_text(), rollups(store)

    straight, process, commits = results(), Pipeline.process, iter(range(99))

    def stop_midway(*arguments):
        if next(commits) == 20:
            raise KeyboardInterrupt
        return process(*arguments)

    monkeypatch.setattr(Pipeline, "process", stop_midway)
    assert main(["replay", *command, "--fresh", "--batch-size", "7"]) == 130
    assert results("--batch-size", 45) == straight
    assert results() == straight


def test_a_killed_replay_resumes(replay):
    archive = write("a.jsonl", stream(300, seconds=300))
    command = [sys.executable, "-m", "moodvane.cli", "replay", archive, "--speed", "10"]
    with subprocess.Popen([*command, "--workspace", "killed"]) as child, opened("killed") as store:
        while not store.status().counts.read:
            assert child.poll() is None
            time.sleep(0.05)
        assert main(["replay", archive, "--workspace", "killed"]) == 1
        child.kill()
    assert replay(archive, "--workspace", "killed")["duplicate"] == 0
    replay(archive, "--workspace", "straight")
    with opened("killed") as killed, opened("straight") as straight:
        assert rollups(killed) == rollups(straight)
        assert stored(killed) == stored(straight)


def test_another_identity_starts_afresh_and_spares_the_analysts_work(replay, capsys):
    first, second = write("a.jsonl", stream(9)), write("b.jsonl", stream(5))
    assert replay(first)["workspace"] != replay(first, *TOPIC)["workspace"]
    replay(first, "--workspace", "mine")
    assert replay(second, "--workspace", "mine")["read"] == 5
    with opened() as store:
        store.edits.correct(stored(store)[0].key, "neutral")
    assert main(["replay", first, "--workspace", "mine"]) == 1
    assert "holds corrections" in capsys.readouterr().err
    assert replay(first, "--workspace", "mine", "--fresh")["read"] == 9


def test_live_data_and_input_files_are_never_overwritten(capsys):
    archive = write("a.jsonl", stream(5))
    with opened("live") as store:
        fill(store, stream(3), kind="live")
    assert main(["replay", archive, "--workspace", "live", "--fresh"]) == 1
    assert main(["replay", archive, "--out", f"./{archive}"]) == 1
    said = capsys.readouterr().err
    assert "holds live data" in said
    assert "one of the files to read" in said


def test_a_file_that_cannot_be_read_leaves_the_last_replay_the_default(replay):
    name = replay(write("a.jsonl", stream(5)))["workspace"]
    assert main(["replay", write("empty.jsonl", [])]) == 1
    with opened() as store:
        assert store.workspace == name


def test_a_full_disk_gets_a_clear_message_and_loses_nothing(replay, capsys, monkeypatch):
    archive = write("a.jsonl", stream(900))
    # With a limit on the size of its files, the server's writes fail as they do on a full disk.
    limited = Path("limited-server").absolute()
    limited.write_text(f"#!/bin/sh\ntrap '' XFSZ; ulimit -f 200; exec '{server_binary()}' \"$@\"")
    limited.chmod(0o700)
    with monkeypatch.context() as patch:
        patch.setattr("moodvane.store.embedded.server.server_binary", lambda: limited)
        assert main(["replay", archive, "--batch-size", "50"]) == 1
    assert "the disk may be full" in capsys.readouterr().err
    summary = replay(archive)
    assert summary["read"] == sum(summary["labels"].values()) == 900


def test_forget_reaches_every_workspace_and_the_files_on_disk(replay, capsys):
    secret = post("s", 5, "my quokka is ill")
    replay(write("a.jsonl", [secret, *stream(5)]))
    replay(write("b.jsonl", [secret]), "--workspace", "other")
    with opened() as store:
        store.edits.correct(stored(store)[0].key, "neutral")

    def on_disk():
        files = [path for path in Path(".moodvane").rglob("*") if path.is_file()]
        return any(b"quokka" in path.read_bytes() for path in files)

    assert on_disk()
    assert main(["forget", "--author", secret.author, "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["removed"] == 2
    assert not on_disk()
    assert main(["forget", "--workspace", "other", "--all"]) == 0
    with opened("other") as store:
        assert store.redis.keys(store.key("*")) == []


def test_speed_spaces_posts_out_and_cuts_long_gaps_short():
    clock, seconds = [0.0], [0, 1, 60, 120, 10**7, 10**7 + 60]
    batches = [Batch([post(n, n) for n in seconds[:3]]), Batch([post(n, n) for n in seconds[3:]])]
    played = paced(batches, 60, 1, lambda: clock[0], lambda wait: clock.append(clock.pop() + wait))
    times = [round(clock[0]) for batch in played for _ in batch.posts]
    assert times == [0, 0, 1, 2, 2 + LONGEST_WAIT, 3 + LONGEST_WAIT]


def test_the_election_stream(replay, data):
    archive = data / "streams" / "x_uk_election.jsonl.xz"
    summary = replay(archive, "--topic", "labour=miliband OR labour")
    assert (summary["read"], summary["accepted"], summary["duplicate"]) == (20_000, 19_988, 12)
    assert summary["topics"]["labour"]["posts"] > 5000


def test_real_threads_get_conversation_contexts(replay, data):
    replay(data / "streams" / "x_threads.jsonl.xz")
    with opened() as store:
        replies = [one for one in stored(store) if one.kind == "reply" and one.label]
        assert sum(bool(one.parent) for one in replies) > len(replies) / 2 > 1000
        deep = next(one for one in replies if one.parent and len(one.conversation) > 3)
        context = store.posts.get([deep.parent, *deep.conversation])
    assert context[deep.parent].id == deep.parent_id
    assert all(one.created_at <= deep.created_at for one in context.values())
