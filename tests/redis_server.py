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
    """Makes empty workspaces, with any [store] settings."""
    stores = []

    def make(**settings):
        stores.append(Store(redis, uuid.uuid4().hex, StoreSettings(**settings), redis_url))
        return stores[-1]

    with connect(redis_url) as redis:
        yield make
        for store in stores:
            store.drop()


@pytest.fixture
def store(new_store):
    return new_store()


@functools.cache
def shipped_scorer():
    from moodvane.models import load

    return load()


def fill(store, posts, topics=None, kind="replay", batch_size=2000):
    """Sends the posts through the real pipeline, and returns the workspace's counts."""
    from moodvane.worker.pipeline import Delivery, Pipeline

    posts, pipeline = list(posts), Pipeline(store, shipped_scorer())
    store.start(kind)
    if topics is not None:
        sync_topics(store, topics)
    for start in range(0, len(posts), batch_size):
        pipeline.process([Delivery("test", posts[start : start + batch_size])])
    if (newest := store.status().newest) is not None:
        pipeline.advance(newest)
    return store.status().counts
