import csv
import json
import os
import re
import subprocess
import sys
from datetime import UTC, datetime

import pyarrow.parquet as pq
import pytest
from redis_server import fill

from moodvane.cli.main import main
from moodvane.core.post import Post, id_key
from moodvane.ingest.labelled import read_labelled
from moodvane.ingest.options import ReadOptions

WHEN = datetime(2026, 3, 2, tzinfo=UTC)


@pytest.fixture
def moodvane(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(store, line):
        status = main([*line.split(), "--redis", store.url, "--workspace", store.name])
        return (status, *capsys.readouterr())

    return run


def test_posts_export_with_their_scores_and_topics(fire, moodvane):
    status, out, _ = moodvane(fire, "export --topic Bolt --platform weibo --out a.parquet --json")
    assert (status, json.loads(out)) == (0, {"file": "a.parquet", "rows": 54})
    rows = pq.read_table("a.parquet").to_pylist()
    assert {(row["language"], *row["topics"]) for row in rows} == {("zh", "Bolt")}
    assert [row["created_at"] for row in rows] == sorted(row["created_at"] for row in rows)

    _, out, _ = moodvane(fire, "export --query tiny --to 2026-03-02T00:25")
    assert [json.loads(line)["label"] for line in out.splitlines()] == ["negative"] * 2


def test_a_series_keeps_gaps_empty_and_local_time(fire, moodvane, tmp_path):
    moodvane(fire, "export series --topic Bolt --step hour --timezone Asia/Shanghai --out s.csv")
    rows = list(csv.DictReader((tmp_path / "s.csv").read_text("utf-8-sig").splitlines()))
    assert [row["posts"] for row in rows] == ["66"] * 3 + [""] + ["66"] * 6
    assert (rows[3]["start"], rows[3]["state"]) == ("2026-03-02T11:00:00+08:00", "gap")
    assert rows[0]["authors"] == "66" and float(rows[0]["net"]) > 0


@pytest.mark.parametrize("step", ["minute", "hour", "day"])
def test_every_topics_series_adds_up_to_its_posts(fire, moodvane, step):
    _, out, _ = moodvane(fire, f"export series --step {step} --from 2026-03-01 --to 2026-03-03")
    totals = {}
    for row in map(json.loads, out.splitlines()):
        totals[row["topic"]] = totals.get(row["topic"], 0) + (row["posts"] or 0)
    assert totals == {"*": fire.status().counts.accepted, "Acme": 1741, "Bolt": 594, "Tiny": 3}


@pytest.mark.parametrize("name", ["fixes.jsonl", "fixes.csv"])
def test_corrections_export_as_training_reads_them(store, moodvane, name, tmp_path):
    fill(store, [Post("@acme great, another delay", "1", WHEN), Post("fine", "2", WHEN)])
    store.edits.correct(id_key("", "1"), "negative")
    assert moodvane(store, f"export corrections --out {name}")[0] == 0
    (example,) = read_labelled([tmp_path / name], ReadOptions()).rows
    assert (example.post.text, example.label) == ("@acme great, another delay", "negative")
    assert "author_history" not in (tmp_path / name).read_text("utf-8")


def test_the_report_is_one_file_that_fetches_nothing(fire, moodvane, tmp_path):
    line = "report --topic Acme --from 2026-03-02T17:00 --timezone Asia/Shanghai --ui zh"
    assert moodvane(fire, line)[0] == 0
    html = (tmp_path / "report.html").read_text("utf-8")
    for shown in ("<svg", "净情感值", "UTC+8", "781", "300 条相似", "battery", "待处理"):
        assert shown in html
    assert not re.search(r"<(script|link|img|iframe)|\s(href|src)=|url\(|@import", html)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("export --topic Acne", "no topic 'Acne'; choose from: Bolt, Acme"),
        ("export --query (acme", "at character"),
        ("export --from soon", "'soon' is not a time"),
        ("export --from 2026-03-05 --to 2026-03-01", "ends before it begins"),
        ("export --last 1h --from 2026-03-01", "either --last"),
        ("export --timezone Mars/Base", "unknown time zone"),
        ("export --platform wiebo", "choose from: weibo, x"),
        ("export series --label negative", "--label doesn't apply to series"),
        ("export series --step minute --from 1990-01-01", "longer --step"),
        ("export --out a.xlsx", ".csv"),
        ("report --out a.pdf", ".html"),
        ("report --topic Acne", "no topic"),
    ],
)
def test_a_mistake_gets_a_message_and_no_file(fire, moodvane, tmp_path, line, message):
    status, out, error = moodvane(fire, line)
    assert (status, out, list(tmp_path.iterdir())) == (1, "", [])
    assert message in error


def test_an_empty_workspace_is_named(store, moodvane):
    assert "has no posts" in moodvane(store, "report")[2]


def test_a_gbk_console_does_not_stop_an_export(store, tmp_path):
    fill(store, [Post("退款😡", "1", WHEN)])
    command = [sys.executable, "-m", "moodvane.cli", "export", "--redis", store.url]
    environment = os.environ | {"PYTHONIOENCODING": "gbk"}
    out = subprocess.check_output([*command, "--workspace", store.name], env=environment)
    assert json.loads(out)["text"] == "退款😡"
