import gc
import inspect
import json
from datetime import UTC, date, datetime

import msgspec
import numpy as np
import pandas as pd
import pytest
from made_up import stream

import moodvane
from moodvane.analysis import authors
from moodvane.analysis.questions import QUESTIONS, TABLES
from moodvane.cli.main import main
from moodvane.models import load


@pytest.fixture
def archive(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "posts.jsonl").write_bytes(msgspec.json.Encoder().encode_lines(stream(200)))
    return tmp_path / "posts.jsonl"


def server_runs(folder):
    address = (folder / "redis" / "server.lock").read_text().removeprefix("unix://")
    return (folder / address).exists()


@pytest.mark.parametrize("dtype", [object, "str", "string", "category"])
def test_a_series_keeps_its_index_and_its_missing_values(dtype):
    texts = pd.Series(["I love it", None, "太差了", np.nan, ""], [7, 7, 3, 1, 0], dtype)
    scored = moodvane.score(texts)
    assert scored.index.equals(texts.index)
    assert scored.label.fillna("-").tolist() == ["positive", "-", "negative", "-", "-"]
    assert scored.negative.isna().tolist() == [False, True, False, True, True]


@pytest.mark.parametrize("table", [pd.DataFrame({"text": ["good"]}), {"text": ["good"]}])
def test_a_table_is_not_taken_for_texts(table):
    for score in (moodvane.score, load().score):
        with pytest.raises(moodvane.MoodvaneError, match="one column"):
            score(table)


def test_each_question_is_a_method_that_says_what_it_takes(workspace):
    for name, question in QUESTIONS.items():
        method = getattr(workspace, name)
        assert tuple(inspect.signature(method).parameters) == question.parameters
        assert method.__doc__


@pytest.mark.parametrize("name", TABLES)
def test_a_table_has_the_columns_of_its_export(workspace, fire, tmp_path, name):
    out = tmp_path / "table.parquet"
    where = ["--redis", fire.url, "--workspace", fire.name]
    assert main(["export", name, "--out", str(out), *where]) == 0
    frame, exported = getattr(workspace, name)(), pd.read_parquet(out)
    assert (list(frame), len(frame)) == (list(exported), len(exported))
    assert main(["export", name, "--out", str(out.with_suffix(".csv")), *where]) == 0
    assert list(pd.read_csv(out.with_suffix(".csv"))) == list(frame)


def test_times_are_taken_as_a_notebook_has_them(workspace):
    nine = datetime(2026, 3, 2, 9, tzinfo=UTC)
    spellings = nine, pd.Timestamp(nine), int(nine.timestamp() * 1000)
    spellings += "2026-03-02 17:00", "2026-03-02T09:00:00.000Z", "2026-03-02T10:00:00 01:00"
    for start in spellings:
        posts = workspace.posts(start=start, end=date(2026, 3, 2), timezone="Asia/Shanghai")
        assert (len(posts), posts.created_at.dt.hour.unique().tolist()) == (867, [17])
    assert workspace.posts(start="2026-04-01").empty


def test_authors_are_counted_exactly_however_posts_are_gathered(workspace, monkeypatch):
    posts, whole = workspace.posts(), workspace.authors()
    counted = whole.set_index(["author", "platform"]).posts.to_dict()
    assert counted == posts.groupby(["author", "platform"]).size().to_dict()
    assert whole.iloc[0][["author", "posts", "negative"]].tolist() == ["ben", 20, 20]
    monkeypatch.setattr(authors, "POSTS_AT_ONCE", 1)
    tables = workspace.store.posts.tables

    def in_pieces(*asked):
        return (
            table[at : at + 300] for table in tables(*asked) for at in range(0, len(table), 300)
        )

    monkeypatch.setattr(workspace.store.posts, "tables", in_pieces)
    pd.testing.assert_frame_equal(workspace.authors(), whole)


def test_a_replay_can_be_run_again_while_it_is_open_and_opened_later(archive, tmp_path):
    topics = {"acme": "acme", "zorp": {"query": "zorp", "replies": True}}
    with moodvane.replay([archive], topics=topics, data_dir="data") as first:
        with moodvane.replay("posts.jsonl", topics=topics, data_dir="data") as second:
            assert second.name == first.name
        assert first.series(topic="*", step="hour").posts.sum() == 200
        assert first.topics().replies.tolist() == [False, True]
    with pytest.raises(moodvane.MoodvaneError, match="closed"):
        first.summary()

    later = moodvane.open(data_dir=tmp_path / "data")
    assert len(later.posts()) == 200
    assert server_runs(tmp_path / "data")
    del later
    gc.collect()
    assert not server_runs(tmp_path / "data")


def test_rejected_rows_are_told(archive):
    with archive.open("a") as file:
        print(json.dumps({"id": "x", "text": "when?", "created_at": "never"}), file=file)
    with pytest.warns(UserWarning, match="1 rejected"), moodvane.replay(archive) as workspace:
        assert workspace.health()["workspace"]["rejected"] == 1


def test_mistakes_are_named(archive, workspace, fire, tmp_path):
    for mistake, said in [
        (lambda: moodvane.open(data_dir="absent"), "no data folder"),
        (lambda: moodvane.open(redis=fire.url, workspace="absent"), "fire"),
        (lambda: moodvane.replay(archive, topics=["acme"]), "`topics`"),
        (lambda: moodvane.replay(archive, date_order="md"), "`date_order`"),
        (lambda: moodvane.replay(pd.DataFrame({"text": []})), "to_parquet"),
        (lambda: workspace.series(zone="UTC"), "`timezone`"),
        (lambda: workspace.series(step="1h"), "minute, hour, day"),
    ]:
        with pytest.raises(moodvane.MoodvaneError, match=said):
            mistake()
    assert list(tmp_path.iterdir()) == [archive]
