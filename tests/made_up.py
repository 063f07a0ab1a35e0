"""Made-up posts, and the views of a store that tests compare."""

import random
from datetime import UTC, datetime

from moodvane.core.post import Original, Post
from moodvane.core.settings.topics import Topic
from moodvane.store.columns import SCHEMA, stored_posts
from moodvane.store.redis.topics import ALL_POSTS
from moodvane.store.search import Selection

# Midnight UTC on 2020-09-14.
START = 1_600_041_600
DAY = 86_400
TOPICS = [Topic("acme", "acme"), Topic("tea", "奶茶"), Topic("threads", "zorp", replies=True)]

SUBJECTS = ["Acme phone", "the zorp app", "my commute", "#launch day", "acme #launch"]
OPINIONS = ["is wonderful, I love it", "is awful and I hate it", "starts at ten", "is what it is"]
CHINESE = ["这家奶茶太好喝了", "奶茶难喝死了[怒]", "#新品#发布会周三举行", "今天真倒霉", "还行吧"]


def at(seconds):
    return datetime.fromtimestamp(START + seconds, UTC)


def post(id, seconds=0, text="Acme is wonderful, I love it", **fields):
    return Post(text, str(id), at(seconds), **{"platform": "x", "author": f"u{id}"} | fields)


def stream(count, seconds=3 * 3600, seed=0):
    """In time order, with threads, reposts, regular authors, hashtags and two languages."""
    rng, posts = random.Random(seed), []
    for number, time in enumerate(sorted(rng.randrange(seconds) for _ in range(count))):
        text = f"{rng.choice(SUBJECTS)} {rng.choice(OPINIONS)}"
        text = rng.choice([text, text, rng.choice(CHINESE)])
        new = post(number, time, text, author=f"u{rng.randrange(25)}")
        if posts and rng.random() < 0.5:
            parent = rng.choice(posts[-40:])
            new.parent_id, new.conversation_id = parent.id, parent.conversation_id or parent.id
            new.kind = rng.choice(["reply", "reply", "repost"])
            if new.kind == "repost":
                new.text = ""
                new.original = rng.choice([None, Original(parent.text, parent.id, parent.author)])
        posts.append(new)
    return posts


def in_pieces(store, **where):
    names = store.topics.current().names()
    for table in store.posts.tables(Selection(**where), SCHEMA.names):
        yield stored_posts(table, names)


def stored(store, **where):
    return [one for piece in in_pieces(store, **where) for one in piece]


def rollups(store, days=1):
    """Everything that the rollups say, as plain lists."""
    names = [ALL_POSTS, *sorted(tracked.name for tracked in store.topics.all())]
    found = [store.rollups.series(names, START, START + days * DAY, s) for s in (60, 3600, DAY)]
    figures = ("posts", "authors", "folded", "emotions", "genres")
    return [[getattr(one, name).tolist() for name in figures] for one in found]


def totals(store, topic=ALL_POSTS):
    """Negative, neutral, positive and unscored."""
    return store.rollups.totals([topic])[0].tolist()


def dump(store):
    """Every key of the workspace with all that it holds."""
    redis = store.redis
    read = {
        b"hash": redis.hgetall,
        b"zset": lambda key: redis.zrange(key, 0, -1, withscores=True),
        b"list": lambda key: redis.lrange(key, 0, -1),
    }
    return {key: read[redis.type(key)](key) for key in redis.scan_iter(store.key("*"), 1000)}


def in_table(store, columns=None):
    """The rows of the table on disk, as another program reads them."""
    from deltalake import DeltaTable

    folder = store.folder()
    options = None if folder.is_local else folder.s3_options() | {"allow_http": "true"}
    table = DeltaTable(folder.address, storage_options=options)
    return table.to_pyarrow_table(columns=columns, engine="datafusion").to_pylist()
