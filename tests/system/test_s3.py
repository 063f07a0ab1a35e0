"""The table in a bucket of a real S3-compatible server."""

import json
from pathlib import Path

import msgspec
import pyarrow.parquet as pq
import pytest
from cluster.processes import free_port, stop, wait_for
from cluster.s3_server import BUCKET, SECRET, WEED, S3Server
from made_up import TOPICS, in_table, post, stored, stream
from pyarrow import fs
from redis_server import fill

from moodvane.store.disk.delta_log import DeltaLog
from moodvane.store.disk.folder import Folder, TableError
from moodvane.store.redis.transaction import Conflict
from moodvane.store.search import Selection


@pytest.fixture(scope="module")
def server(needs, tmp_path_factory):
    needs(Path(WEED).exists(), "no S3 server: install SeaweedFS, so that `weed` is on the PATH")
    with pytest.MonkeyPatch.context() as patch:
        server = S3Server(tmp_path_factory.mktemp("s3"))
        for name, value in server.environment.items():
            patch.setenv(name, value)
        with server:
            yield server


def objects(server, prefix):
    found = server.files.get_file_info(fs.FileSelector(f"{BUCKET}/{prefix}", True, True))
    return [one.path for one in found if one.is_file]


def test_posts_are_sealed_searched_changed_and_dropped_there(server, new_store, small_files):
    store, local = new_store(table=f"s3://{BUCKET}/a/"), new_store()
    for each in (store, local):
        fill(each, stream(200), TOPICS, batch_size=50)
        each.edits.correct(stored(each)[3].key, "neutral")
        assert fill(each, [*stream(200), post(9, text="", action="delete")]).accepted == 200
    assert stored(store) == stored(local)
    assert store.posts.search(Selection(query="奶茶")) == local.posts.search(
        Selection(query="奶茶")
    )
    assert len(in_table(store)) == 199
    store.drop()
    assert objects(server, "a") == []


def test_of_two_commits_to_the_log_at_once_one_fails(server, new_store, small_files):
    fill(store := new_store(table=f"s3://{BUCKET}/b"), stream(5))
    first, second = DeltaLog(store.folder()), DeltaLog(store.folder())
    first.commit([], first.files)
    with pytest.raises(Conflict):
        second.commit(store.blocks.index(), [])


def test_a_worker_uses_it_and_forget_leaves_no_old_object(
    server, commands, configure, topic, redis
):
    configure(f'[store]\ntable = "s3://{BUCKET}/c"')
    commands.environment |= server.environment
    assert "can be written" in commands.run("doctor").stdout
    worker, store = commands.start("worker"), redis.store()
    topic.produce(list(map(msgspec.json.encode, [post("s", 0, "my quokka is ill"), *stream(20)])))
    wait_for(lambda: store.status().counts.accepted == 21, worker)
    for id in ("0", "s"):  # the first seals the secret into a file
        assert json.loads(commands.run("forget", "--post", id, "--json").stdout)["removed"] == 1
    stop(worker)
    files = [path for path in objects(server, "c") if path.endswith(".parquet")]
    rows = [pq.ParquetFile(server.files.open_input_file(path)).read().to_pylist() for path in files]
    assert "quokka" not in str(rows)
    assert len(in_table(store)) == 19


def test_wrong_keys_and_a_closed_port_get_a_message(server, monkeypatch):
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "a-wrong-secret")
    with pytest.raises(TableError, match=f"can't write to the table at s3://{BUCKET}/d"):
        Folder(f"s3://{BUCKET}/d").write("file", b"")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", SECRET)
    monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{free_port()}")
    for use in (Folder.names, DeltaLog):
        with pytest.raises(TableError, match="the table at"):
            use(Folder(f"s3://{BUCKET}/d"))
