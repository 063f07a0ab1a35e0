"""A made-up morning on which Acme's batteries catch fire."""

import random
from datetime import UTC, datetime, timedelta

import pytest
from redis_server import fill

from moodvane.alerts.alerter import Alerter
from moodvane.core.config import Config
from moodvane.core.post import Post
from moodvane.core.settings.topics import Topic
from moodvane.dashboard.scope import PageScope, wording_for
from moodvane.dashboard.view import View
from moodvane.store.store import Store, connect

TOPICS = [Topic("Bolt", "bolt"), Topic("Acme", "acme"), Topic("Tiny", "tiny")]
CALM = ["I love my {}, it is wonderful", "So happy with {}, great job", "The {} shop opens at ten"]
ANGRY = ["I hate {}, the battery exploded", "Terrible {} battery, awful and disgusting #recall"]
COPIED = "Worst company ever, my Acme battery burned my desk and nobody cares about it"


def morning():
    """2 March 2026 UTC, 00:00 to 10:00. Nothing comes from 03:00 to 04:00; the fire is at 09:00."""
    rng, posts = random.Random(1), []

    def add(minute, text, **fields):
        at = datetime(2026, 3, 2, tzinfo=UTC) + timedelta(minutes=minute + rng.random())
        fields = {"id": str(10**18 + len(posts)), "author": f"u{rng.randrange(10**6)}"} | fields
        posts.append(Post(text, created_at=at, **{"platform": "x"} | fields))

    def varied(templates, brand):
        return "".join(rng.choices("bcdfgk", k=6)) + " " + rng.choice(templates).format(brand)

    for minute in [*range(180), *range(240, 600)]:
        for brand in ["Acme", "Acme", "Bolt"]:
            add(minute, varied(CALM, brand))
        if minute % 10 == 0:
            add(minute, "Bolt 的服务太好了，非常满意", platform="weibo")
        if minute >= 540:
            for _ in range(6):
                add(minute, varied(ANGRY, "Acme"))
            for _ in range(5):
                add(minute, f"{COPIED} https://t.example/{len(posts)}")
    for minute in (10, 20, 30):
        add(minute, "I hate Tiny, it is awful")
    add(544, "My Acme caught fire, this is horrible", id="root", author="ann")
    for minute in range(545, 565):
        text = varied(["That is so sad and scary"], "")
        add(minute, text, parent_id="root", conversation_id="root", kind="reply", author="ben")
    return sorted(posts, key=lambda post: post.created_at)


@pytest.fixture(scope="module")
def load_morning(redis_url):
    """Fills a new workspace, which lasts for the module."""
    stores = []

    def load(name):
        stores.append(store := Store(redis, name, Config().store, redis_url))
        fill(store, morning(), TOPICS)
        Alerter(store, Config()).finish()
        return store

    with connect(redis_url) as redis:
        yield load
        for store in stores:
            store.drop()


@pytest.fixture(scope="module")
def fire(load_morning):
    """For tests that change nothing."""
    return load_morning("fire")


@pytest.fixture
def look():
    """The scope of a store under a page's address."""

    def scope(store, query=""):
        view = View.from_query(query)
        return PageScope(store, view, wording_for(view))

    return scope
