"""Files and queries as users give them to `replay`."""

import json
import signal
from pathlib import Path

import pytest

from moodvane.cli.main import main

SAMPLES = Path(__file__).parent.parent / "ingest" / "samples"


@pytest.fixture
def replay(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("MOODVANE_REDIS_URL", raising=False)
    handler = signal.getsignal(signal.SIGTERM)

    def run(name, *options):
        status = main(["replay", str(SAMPLES / name), "--out", "out.jsonl", *options])
        assert status == 0, capsys.readouterr().err
        return list(map(json.loads, Path("out.jsonl").read_text().splitlines()))

    yield run
    signal.signal(signal.SIGTERM, handler)


def matched(posts):
    return [post["id"] for post in posts if post["topics"]]


def test_invisible_characters_hide_no_word(replay):
    posts = replay("zerowidth.csv", "--topic", "r=refund OR 退款")
    assert matched(posts) == ["p1", "p2", "p4", "p5"]


def test_case_sensitive_terms(replay):
    posts = replay("symbols.csv", "--topic", "us={US}", "--topic", "who=case:WHO")
    assert matched(posts) == ["p11", "p13"]


def test_escaped_texts_are_scored_and_matched(replay):
    posts = replay("json_escapes.csv", "--topic", "r=refund")
    assert {post["label"] for post in posts} == {"negative"} and matched(posts) == ["p3"]


def test_a_topic_on_the_command_line_takes_in_replies(replay):
    topic = "--topic", "t=awful NEAR/5 refund"
    assert len(matched(replay("zeeschuimer.ndjson", *topic))) == 0
    topic = "--topic", "t=awful NEAR/7 refund"
    assert len(matched(replay("zeeschuimer.ndjson", *topic, "--replies"))) == 2


def test_a_false_operator_is_refused(replay, capsys):
    assert main(["replay", str(SAMPLES / "symbols.csv"), "--topic", "t=snp NEAR deal"]) == 1
    assert "NEAR/5" in capsys.readouterr().err
