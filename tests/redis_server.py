"""A real Redis-protocol server for the tests, and workspaces on it."""

import functools
import uuid

import pytest

from moodvane.core.settings.store import StoreSettings
from moodvane.store.embedded.server import embedded_server
from moodvane.store.store import Store, connect
from moodvane.worker.topic_backfill import sync_topics


@pytest.fixture(scope="session")
def redis_url(tmp_path_factory):
    with embedded_server(tmp_path_factory.mktemp("data")) as url:
        yield url


@pytest.fixture
def new_store(redis_url):
    """Makes empty workspaces, with any [store] settings. `only_redis` gives one with no table."""
    stores = []

    def make(only_redis=False, **settings):
        client = bare if only_redis else redis
        stores.append(Store(client, uuid.uuid4().hex, StoreSettings(**settings), redis_url))
        return stores[-1]

    # Only the embedded server's first database knows of the data folder.
    with connect(redis_url) as redis, connect(f"{redis_url}?db=1") as bare:
        yield make
        for store in stores:
            store.drop()


@pytest.fixture
def store(new_store):
    return new_store()


@pytest.fixture
def small_files(monkeypatch):
    """Has a few posts do what takes many: fill files and row groups, and be sealed at once."""
    monkeypatch.setattr("moodvane.store.sealing.FILE_ROWS", 60)
    monkeypatch.setattr("moodvane.store.disk.parquet.GROUP_ROWS", 20)
    monkeypatch.setattr("moodvane.store.rewriting.MANY_ROWS", 10)
    monkeypatch.setattr("moodvane.store.disk.key_index.MAPPED_FROM", 100)
    monkeypatch.setattr("moodvane.worker.upkeep.SEAL_SECONDS", 0)
    # It waits up to a second for Redis to sync.
    monkeypatch.setattr("moodvane.store.sealing._await_durable", lambda _: None)


@pytest.fixture(params=["in Redis", "sealed"])
def either_place(request):
    """Runs a test with its posts still in Redis, and again with them in the table's files."""
    if request.param == "sealed":
        request.getfixturevalue("small_files")


@functools.cache
def shipped_scorer():
    from moodvane.models import load

    return load()


def fill(store, posts, topics=None, kind="replay", batch_size=2000, scorer=None):
    """Sends the posts through the real pipeline, and returns the workspace's counts."""
    from moodvane.worker.pipeline import Delivery, Pipeline

    posts, pipeline = list(posts), Pipeline(store, scorer or shipped_scorer())
    store.start(kind)
    if topics is not None:
        sync_topics(store, topics, lambda: pipeline.scorer)
    for start in range(0, len(posts), batch_size):
        pipeline.process([Delivery("test", posts[start : start + batch_size])])
    if (newest := store.status().newest) is not None:
        pipeline.advance(newest)
    return store.status().counts
