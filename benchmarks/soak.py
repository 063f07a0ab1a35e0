"""Streams weibo_reposts ten times over, with ids and times shifted, and watches rate and memory.

python -m benchmarks.soak [LAPS]
"""

import resource
import sys
import tempfile
import time
from datetime import timedelta
from itertools import islice

from benchmarks.peers import DATA
from benchmarks.pipeline import redis_bytes, redis_cpu, topics_for
from moodvane.api.opening import open_store
from moodvane.core.config import Config
from moodvane.core.settings.store import StoreSettings
from moodvane.ingest.archives import Archives
from moodvane.models import load
from moodvane.worker.pipeline import Delivery, Pipeline
from moodvane.worker.topic_backfill import sync_topics

ARCHIVE = DATA / "streams" / "weibo_reposts.jsonl.xz"
BATCH = 2000
# The archive's five years are squeezed into a month, so that retention holds a million posts.
SQUEEZE = 60


def lap_of(lap):
    """The archive under new ids, a month later than the lap before."""
    posts, first = Archives([ARCHIVE]).posts(), None
    while batch := list(islice(posts, BATCH)):
        first = first or batch[0].created_at
        for post in batch:
            post.created_at = first + timedelta(days=31 * lap) + (post.created_at - first) / SQUEEZE
            post.id, post.author = f"{lap}{post.id}", f"{lap}{post.author}"
            post.parent_id = post.parent_id and f"{lap}{post.parent_id}"
            post.conversation_id = post.conversation_id and f"{lap}{post.conversation_id}"
        yield batch


def main(laps):
    with (
        tempfile.TemporaryDirectory() as folder,
        open_store(
            Config(store=StoreSettings(data_dir=folder, post_days=30, minute_days=30))
        ) as store,
    ):
        store.start("live")
        sync_topics(store, topics_for(list(islice(Archives([ARCHIVE]).posts(), 20_000)), 20))
        pipeline = Pipeline(store, load())
        print("lap    accepted  posts/CPU-s  Redis us  worker MB  Redis MB  (resident)  stored")
        for lap in range(laps):
            server, own, posts, peak = redis_cpu(store), time.process_time(), 0, 0
            for number, batch in enumerate(lap_of(lap)):
                posts += pipeline.process([Delivery("soak", batch)]).accepted
                if number % 10 == 9:
                    pipeline.advance(store.lanes()["soak"].watermark)
                    peak = max(peak, redis_bytes(store))
            server, own = redis_cpu(store) - server, time.process_time() - own
            print(
                f"{lap + 1:3} {store.status().counts.accepted:11,} {posts / (own + server):12,.0f}"
                f" {1e6 * server / posts:9.1f}"
                f" {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:10.0f}"
                f" {peak / 1e6:9.0f} {store.redis.info('memory')['used_memory_rss'] / 1e6:11.0f}"
                f" {sum(block.size for block in store.blocks.between()):,}",
                flush=True,
            )


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 10)
