"""The embedded pipeline, its Redis included, beside VADER's scoring alone.

python -m benchmarks.pipeline
"""

import tempfile
import time
from collections import Counter
from itertools import islice
from pathlib import Path
from statistics import median

import msgspec

from benchmarks.peers import DATA, vader_rate
from moodvane.api.opening import open_store
from moodvane.core.config import Config
from moodvane.core.settings.store import StoreSettings
from moodvane.core.settings.topics import Topic
from moodvane.ingest.archives import Archives
from moodvane.models import load
from moodvane.models.tokenize import words
from moodvane.worker.pipeline import Delivery, Pipeline
from moodvane.worker.replay import BATCH_SIZE, replay
from moodvane.worker.topic_backfill import sync_topics

ROUNDS = 3


def said(post):
    """What a scorer with no context is given: a retweet stands for its original."""
    return post.text or (post.original.text if post.original else "")


def topics_for(posts, count):
    """Twenty busy topics, each a common word or two, and then ever rarer ones."""
    texts = {said(post) for post in posts[:20_000]}
    counts = Counter(word for text in sorted(texts) for word in dict.fromkeys(words(text)))
    ranked = [w for w, _ in counts.most_common() if w.isalpha() and len(w.encode()) > 3]
    pairs = zip(ranked[10:110:5] + ranked[200::2], ranked[201::2], strict=False)
    return [Topic(f"t{n}", f'"{a}" OR "{b}"') for n, (a, b) in enumerate(islice(pairs, count))]


def redis_cpu(store):
    used = store.redis.info("cpu")
    return sum(seconds for name, seconds in used.items() if not name.endswith("main_thread"))


def redis_bytes(store):
    return store.redis.info("memory")["used_memory"]


def cost(store, scorer, posts, topics):
    """Microseconds of our CPU and of Redis's, and bytes in Redis, for each post."""
    store.redis.execute_command("FLUSHALL", "SYNC")
    store.start("replay")
    sync_topics(store, topics)
    pipeline = Pipeline(store, scorer)
    memory, server, own = redis_bytes(store), redis_cpu(store), time.process_time()
    for start in range(0, len(posts), BATCH_SIZE):
        pipeline.process([Delivery("posts", posts[start : start + BATCH_SIZE])])
    own, server = time.process_time() - own, redis_cpu(store) - server
    return (
        1e6 * own / len(posts),
        1e6 * server / len(posts),
        (redis_bytes(store) - memory) / len(posts),
    )


def compare(store, scorer, name, posts, with_vader):
    few, many = topics_for(posts, 20), topics_for(posts, 1000)
    cost(store, scorer, posts[:BATCH_SIZE], few)
    # Rounds alternate, so that a change in the machine's pace falls on every side alike.
    rounds = [
        (
            *cost(store, scorer, posts, few),
            sum(cost(store, scorer, posts, many)[:2]),
            1e6 / vader_rate(list(map(said, posts))) if with_vader else 0,
        )
        for _ in range(ROUNDS)
    ]
    own, server, size, with_many, vader = map(median, zip(*rounds, strict=True))
    total = own + server
    print(f"{name}: {len(posts):,} posts, {1e6 / total:,.0f} a CPU-second with 20 topics")
    print(f"  a post: {own:.1f} us here, {server:.1f} us and {size:.0f} bytes in Redis")
    if with_vader:
        print(f"  against VADER's scoring alone ({vader:.1f} us)   {vader / total:.2f}x")
    print(f"  {len(many):,} topics against 20                  {total / with_many:.2f}x")


def whole_replay(store, scorer, path, topics):
    """From the file to the last commit: reading, sorting and alerts too."""
    store.drop()
    server, own, wall = redis_cpu(store), time.process_time(), time.perf_counter()
    replay(store, Archives([path]), scorer, Config(topics=tuple(topics)))
    wall = time.perf_counter() - wall
    cpu = time.process_time() - own + redis_cpu(store) - server
    rows = store.status().counts.read
    print(
        f"replay of {path.name}: {rows / cpu:,.0f} rows a CPU-second, "
        f"{rows / wall:,.0f} a second, {cpu / wall:.2f} cores busy"
    )


def main():
    scorer, election = load(), DATA / "streams" / "x_uk_election.jsonl.xz"
    english = sorted(Archives([election]).posts(), key=lambda post: post.created_at)
    reposts = Archives([DATA / "streams" / "weibo_reposts.jsonl.xz"]).posts()
    chinese = list(islice(reposts, 200_000))
    with (
        tempfile.TemporaryDirectory() as folder,
        open_store(Config(store=StoreSettings(data_dir=folder))) as store,
    ):
        compare(store, scorer, "x_uk_election", english, with_vader=True)
        compare(store, scorer, "weibo_reposts", chinese[-40_000:], with_vader=False)
        whole_replay(store, scorer, election, topics_for(english, 20))
        first = Path(folder, "weibo_reposts_200k.jsonl")
        first.write_bytes(msgspec.json.Encoder().encode_lines(chinese))
        whole_replay(store, scorer, first, topics_for(chinese, 20))


if __name__ == "__main__":
    main()
