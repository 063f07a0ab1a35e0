"""The table on disk: what others see in it, and what becomes of it when things go wrong."""

import random
import shutil
import sys
from collections import Counter
from contextlib import suppress
from itertools import count
from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pytest
from deltalake import DeltaTable
from made_up import (
    DAY,
    START,
    TOPICS,
    dump,
    in_pieces,
    in_table,
    post,
    rollups,
    stored,
    stream,
    totals,
)
from msgspec.structs import replace
from redis_server import fill, shipped_scorer

from moodvane.core.post import Original, post_key
from moodvane.store import schema
from moodvane.store.blocks import pack, unpack
from moodvane.store.disk.folder import Folder, TableError
from moodvane.store.disk.key_index import KeyIndex
from moodvane.store.redis.transaction import Transaction
from moodvane.store.search import Selection
from moodvane.store.store import Store
from moodvane.worker.pipeline import Delivery, Pipeline

pytestmark = pytest.mark.usefixtures("small_files")


def finish(store):
    pipeline = Pipeline(store, shipped_scorer())
    pipeline.upkeep.start()
    pipeline.upkeep.finish()


def test_pandas_and_duckdb_read_it_as_it_is(store):
    posts = [*stream(100), post("q", 9, "so true", original=Original("原文", "7"), likes=3)]
    fill(store, posts, TOPICS, batch_size=30)
    finish(store)
    frame = DeltaTable(store.folder().address).to_pandas(engine="datafusion").set_index("id")
    for one in stored(store):
        row = frame.loc[one.id]
        assert (row.text, row.created_at, list(row.topics)) == (
            one.text,
            one.created_at,
            one.topics,
        )
        assert row.label == one.label if one.label else row.isna()[["label", "negative"]].all()
        assert not one.label or row.negative == pytest.approx(one.negative, abs=1e-4)
    assert (frame.loc["q"].original_text, frame.loc["q"].likes) == ("原文", 3)
    files = f"'{store.folder().address}/*.parquet'"
    found = duckdb.sql(f"SELECT count(*) FROM {files} WHERE list_contains(topics, 'acme')")
    assert found.fetchall() == [(sum(totals(store, "acme")),)]


def test_the_log_lets_readers_skip_files_by_time_and_holds_no_text(store):
    posts = [post(n, n * 0.5, "quokka") for n in range(200)]
    fill(store, posts, batch_size=20)
    table, edge = DeltaTable(store.folder().address), posts[119].created_at
    assert len(table.to_pyarrow_dataset().to_table(filter=pc.field("created_at") >= edge)) == 81
    for entry in Path(store.folder().address, "_delta_log").glob("*.json"):
        assert "quokka" not in entry.read_text()


def test_a_slow_stream_leaves_few_files_and_nothing_in_redis(store):
    for one in stream(40):
        fill(store, [one])
    finish(store)
    assert len(list(Path(store.folder().address).glob("*.parquet"))) <= 5
    assert not store.redis.exists(store.key("marks"), store.key("blocks:data"))
    assert len(in_table(store)) == 40


def test_a_change_is_seen_at_once_and_reaches_the_table_without_a_double(store):
    fill(store, posts := stream(100))
    store.edits.correct(post_key(posts[5]), "neutral")
    assert [one.id for one in stored(store) if one.corrected] == ["5"]
    fill(store, [post(7, text="", action="delete")])
    rows = in_table(store)
    assert sorted(row["id"] for row in rows) == sorted(set(map(str, range(100))) - {"7"})
    assert [(row["id"], row["label"]) for row in rows if row["corrected"]] == [("5", "neutral")]


def test_a_block_is_read_by_the_names_of_its_columns():
    old = pack(pa.table({"gone": ["?"], "text": ["hello"], "id": ["1"]}))
    read = unpack(old, ["id", "url", "label", "text"]).to_pylist()
    assert read == [{"id": "1", "url": None, "label": -1, "text": "hello"}]
    assert len(unpack(old, ["url"])) == 1


def test_a_later_release_can_insert_a_column(store, monkeypatch):
    fill(store, stream(70))
    before, wider = stored(store), schema.SCHEMA.insert(2, pa.field("tone", pa.string()))
    for name, module in list(sys.modules.items()):
        if name.startswith("moodvane.") and hasattr(module, "SCHEMA"):
            monkeypatch.setattr(module, "SCHEMA", wider)
    fill(store, [post("new", DAY)])
    assert stored(store)[:70] == before
    assert store.posts.table(Selection(), ["tone"])["tone"].null_count == 71
    assert [row["tone"] for row in in_table(store)] == [None] * 71


class Killed(BaseException):
    pass


def test_sealing_can_be_killed_before_any_write(new_store, monkeypatch):
    posts = stream(150)
    for moment in count():
        store, writes = new_store(), count()
        with monkeypatch.context() as patch:
            patch.setattr(Pipeline, "advance", lambda *_: None)
            fill(store, posts, TOPICS, batch_size=40)
        before = stored(store), rollups(store)

        def dying(function, moment=moment, writes=writes):
            def write(*arguments, **options):
                if next(writes) >= moment:
                    raise Killed
                return function(*arguments, **options)

            return write

        with monkeypatch.context() as patch, suppress(Killed):
            for owner, name in [
                (Transaction, "commit"),
                (Folder, "write"),
                (Folder, "remove"),
                (DeltaTable, "create_write_transaction"),
            ]:
                patch.setattr(owner, name, dying(getattr(owner, name)))
            finish(store)
            break
        assert (stored(store), rollups(store)) == before
        assert fill(store, posts).accepted == 150
        finish(store)
        assert Counter(row["id"] for row in in_table(store)) == Counter(one.id for one in posts)
        on_disk = {path.name for path in Path(store.folder().address).glob("*.parquet")}
        assert on_disk == {block.file for block in store.blocks.index()}
    assert moment > 8


def test_a_reader_goes_on_when_its_files_are_replaced(store):
    posts = [post(n, n) for n in range(300)]
    fill(store, posts, batch_size=30)
    reading = in_pieces(store)
    seen = next(reading)
    store.edits.correct_all(dict.fromkeys(map(post_key, posts[::7]), "neutral"))
    finish(store)
    assert [one.id for one in sum(reading, seen)] == [one.id for one in posts]


def test_blocks_that_all_overlap_are_read_in_order_a_part_at_a_time(store, monkeypatch):
    posts = random.Random(0).sample([post(n, n // 3) for n in range(600)], 600)
    for start in range(0, 600, 60):
        fill(store, posts[start : start + 60])
    whole = store.posts.table(Selection(), ["id", "time"])
    monkeypatch.setattr("moodvane.store.ordering.HELD_BYTES", 4000)
    parts = list(store.posts.tables(Selection(), ["id"]))
    assert max(map(len, parts)) < 250
    assert pa.concat_tables(parts)["id"].to_pylist() == whole["id"].to_pylist()
    assert whole["time"].to_pylist() == [START + n // 3 for n in range(600)]


def test_the_key_index_agrees_with_a_plain_search():
    dice, index, files = np.random.default_rng(0), KeyIndex(), {}
    for step in range(60):
        files[str(step)] = dice.choice(2000, dice.integers(1, 90), replace=False).astype(np.uint64)
        if step % 3 == 2:
            del files[dice.choice(list(files))]
        keys = dice.choice(2000, 50, replace=False).astype(np.uint64)
        found = index.find({name: held.copy for name, held in files.items()}, keys)
        plain = {name: np.flatnonzero(np.isin(held, keys)).tolist() for name, held in files.items()}
        assert {name: rows.tolist() for name, rows in found.items()} == {
            name: rows for name, rows in plain.items() if rows
        }


def test_while_the_table_cannot_be_written_posts_wait_in_redis(new_store, tmp_path, caplog):
    store = new_store(table=str(tmp_path))
    store.start("replay")
    (blocker := Path(store.folder().address, "_delta_log")).write_text("not a folder")
    fill(store, stream(30))
    assert "the table at" in store.status().table_error
    assert "posts wait in Redis" in caplog.text
    assert len(stored(store)) == 30
    blocker.unlink()
    fill(store, [])
    assert (len(in_table(store)), store.status().table_error) == (30, "")


@pytest.mark.parametrize("kept", [0, 100])
def test_posts_that_redis_has_lost_are_restored_from_the_table(store, kept):
    posts = stream(200)
    fill(store, posts[:kept], TOPICS, batch_size=25)
    keys = store.redis.keys(store.key("*")) if kept else []
    backup = {key: store.redis.dump(key) for key in keys}
    fill(store, posts[kept:], batch_size=25)
    before = stored(store), [counts[0] for counts in rollups(store)]
    store.redis.delete(*dump(store))
    for key, value in backup.items():
        store.redis.restore(key, 0, value)
    fill(store, [], TOPICS)
    finish(store)
    assert (stored(store), [counts[0] for counts in rollups(store)]) == before
    counts = fill(store, posts)
    assert (counts.accepted, counts.restored) == (200, 200 - kept)
    assert len(in_table(store)) == 200


def test_a_worker_that_does_not_see_the_shared_folder_is_refused(new_store, tmp_path):
    store = new_store(only_redis=True, table=str(tmp_path / "shared"))
    fill(store, stream(5))
    told_nothing = Store(store.redis, store.name, replace(store.settings, table=""))
    assert len(stored(told_nothing)) == 5
    elsewhere = Store(store.redis, store.name, replace(store.settings, table=str(tmp_path / "own")))
    with pytest.raises(TableError, match="same folder"):
        elsewhere.start("replay")
    with pytest.raises(TableError, match="can't read the table at"):
        stored(elsewhere)


def test_the_table_of_another_redis_is_left_alone(new_store, tmp_path):
    theirs = new_store(only_redis=True, table=str(tmp_path))
    fill(theirs, stream(5))
    ours = Store(new_store().redis, theirs.name, theirs.settings)
    with pytest.raises(TableError, match="belongs to the Redis at"):
        ours.start("replay")
    ours.drop()
    assert len(stored(theirs)) == 5


@pytest.mark.parametrize(
    ("table", "said"), [("gs://bucket", "a folder or s3://"), ("s3://bucket", "AWS_ACCESS_KEY_ID")]
)
def test_a_table_that_cannot_be_used_is_refused_before_any_request(table, said, monkeypatch):
    monkeypatch.delenv("AWS_ACCESS_KEY_ID", raising=False)
    monkeypatch.setattr("pyarrow.fs.S3FileSystem", None)
    with pytest.raises(TableError, match=said):
        Folder(table).names()


def test_a_log_that_was_removed_is_written_anew(store):
    fill(store, stream(100), batch_size=30)
    shutil.rmtree(Path(store.folder().address, "_delta_log"))
    finish(store)
    assert len(in_table(store)) == 100


def test_a_full_redis_is_relieved_by_sealing_and_expiry(new_store):
    store = new_store(max_posts=80)
    store.start("replay")
    pipeline = Pipeline(store, shipped_scorer())
    pipeline.process([Delivery("test", [post(n, n) for n in range(100)])])
    store.redis.config_set("maxmemory", 1)
    try:
        pipeline.advance(None)
    finally:
        store.redis.config_set("maxmemory", 0)
    assert len(in_table(store)) == 80
    assert not store.redis.exists(store.key("blocks:data"))
