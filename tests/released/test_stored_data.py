"""A data folder and a model folder of release 0.1.0 open whole, and say what they said then."""

import io
import json
import sys
from pathlib import Path

import msgspec
import pytest

from moodvane.api.opening import open_store, settings
from moodvane.cli.main import main
from moodvane.store.redis.incidents import Incidents
from moodvane.store.redis.notes import Notes

EXPECTED = Path(__file__).with_name("expected")
OPTIONS = {"series": ["--step", "hour", "--from", "2026-03-02", "--to", "2026-03-02T04:00"]}

each_workspace = pytest.mark.parametrize("workspace", ["live", "replay"])


def rows(text):
    return [json.loads(line) for line in text.splitlines()]


def as_released(now, then):
    """`now` without the fields that were added since `then`."""
    if isinstance(then, dict):
        return {name: as_released(now.get(name), value) for name, value in then.items()}
    if isinstance(then, list) and len(now) == len(then):
        return list(map(as_released, now, then))
    return now


@each_workspace
def test_exports_are_as_they_were(released_data, workspace, capsys):
    for kind in ("posts", "series", "corrections"):
        where = ["--data-dir", str(released_data), "--workspace", workspace]
        assert main(["export", kind, *OPTIONS.get(kind, []), *where]) == 0
        then = rows((EXPECTED / workspace / f"{kind}.jsonl").read_text("utf-8"))
        assert then
        assert as_released(rows(capsys.readouterr().out), then) == then


@each_workspace
def test_counts_topics_incidents_and_notes_are_kept(released_data, workspace):
    then = json.loads((EXPECTED / workspace / "state.json").read_bytes())
    with open_store(settings(data_dir=released_data, workspace=workspace)) as store:
        now = {"counts": store.status().counts, "incidents": Incidents(store).between()}
        then = {"counts": then["status"]["counts"], "incidents": then["incidents"]}
        assert as_released(json.loads(msgspec.json.encode(now)), then) == then
        origins = {one.name: one.origin for one in store.topics.all()}
        assert origins == {"Acme": "file", "电池": "file", "Bolt": "dashboard"}
        assert [one.text for one in Notes(store).between("Acme", 0, 2e9)] == [
            "Press office told 已通知"
        ]
        assert list(Incidents(store).mutes()) == ["Bolt"]
        assert len(store.health.rejects()) == 1


def test_the_model_scores_as_it_did(released_model, capsys, monkeypatch):
    then = rows((EXPECTED / "model.jsonl").read_text("utf-8"))
    posts = [{name: row[name] for name in ("id", "author", "text")} for row in then]
    stream = "".join(json.dumps(post) + "\n" for post in posts).encode()
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stream), "utf-8"))
    assert main(["score", "--json", "--model", str(released_model)]) == 0
    now = rows(capsys.readouterr().out)
    assert [row["label"] for row in now] == [row["label"] for row in then]
    for name in ("negative", "neutral", "positive"):
        assert [row[name] for row in now] == pytest.approx([row[name] for row in then], abs=0.01)


def test_the_model_can_be_adapted(released_model, tmp_path):
    labelled, adapted = str(EXPECTED / "model.jsonl"), str(tmp_path / "adapted")
    assert main(["train", labelled, "--from", str(released_model), "--out", adapted]) == 0
    assert main(["score", "--model", adapted, "I love my Acme"]) == 0
