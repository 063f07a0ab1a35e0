"""Streams real posts through Kafka and Redis while things break, and checks every count after.

The posts are cut into one part for each fault, and the fault strikes while its part is flowing.
"""

import argparse
import json
import lzma
import random
import sys
import time
from collections import Counter
from contextlib import closing
from datetime import datetime
from itertools import islice, pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.peers import DATA
from moodvane.core.post import LABELS
from moodvane.store.redis.incidents import Incidents
from moodvane.store.redis.topics import ALL_POSTS
from tests.cluster.broker import Broker
from tests.cluster.faults import FAULTS, POISON, Cluster, kill_the_sealing
from tests.cluster.processes import Commands, wait_for
from tests.cluster.redis_process import RedisProcess
from tests.cluster.topic import Topic, volumes
from tests.made_up import in_pieces, in_table

# The posts span years, and the checks need them all.
SETTINGS = """
topics = [
    { name = "laughter", query = "哈哈 OR 呵呵 OR 嘻嘻" },
    { name = "doubt", query = "真的 OR 假的 OR 谣言", alert_words = ["谣言"] },
    { name = "country", query = "中国 NOT 美国" },
    { name = "english", query = "lang:en" },
    { name = "thread", query = "#长楼#" },
]
[store]
table = "table"
minute_days = 10_000
"""
SECONDS_A_PART = 3
# The command, sealing every second and into small files, so that every fault meets it at work.
EAGER = f"""#!{sys.executable}
import sys
from moodvane.cli.main import main
from moodvane.store import sealing
from moodvane.worker import upkeep
sealing.FILE_ROWS, upkeep.SEAL_SECONDS, upkeep.TURN_SECONDS = 20_000, 1, 1
sys.exit(main())
"""


def posts_with_a_long_thread(size, dice):
    """Real posts, and among them a made-up thread with two replies for every five of them."""
    with lzma.open(DATA / "streams" / "weibo_reposts.jsonl.xz") as lines:
        posts = [json.loads(line) for line in islice(lines, size)]
    start = dice.randrange(size - size // 10)
    for number in range(size * 2 // 5):
        beside = posts[start + number // 4]
        reply = {"id": f"r{number}", "author": f"u{number % 9973}", "conversation_id": "r0"}
        reply |= {"text": f"#长楼# {beside['text']}", "created_at": beside["created_at"]}
        posts.append(reply | ({"parent_id": f"r{dice.randrange(number)}"} if number else {}))
    return sorted(posts, key=lambda post: post["created_at"])


def write_parts(posts, folder, count):
    edges = [len(posts) * number // count for number in range(count + 1)]
    for number, (start, end) in enumerate(pairwise(edges)):
        path = folder / f"part-{number:02}.jsonl"
        path.write_text("".join(json.dumps(post) + "\n" for post in posts[start:end]))
        yield path, end - start


def run_with_faults(cluster, faults, parts, dice):
    for fault, (path, size) in zip(dice.sample(faults, len(faults)), parts, strict=True):
        began, moment = time.monotonic(), cluster.topic.size() + size * dice.uniform(0.1, 0.6)
        cluster.start_ingest(path, "--rate", size / SECONDS_A_PART)
        cluster.wait(lambda moment=moment: cluster.topic.size() >= moment)
        done = cluster.store.status().counts.accepted
        outcome = fault(cluster)
        cluster.drain()
        name, took = fault.__name__.replace("_", " "), time.monotonic() - began
        name += f": {outcome}" if outcome else ""
        print(f"after {done:>7,} posts: {name:<40} caught up in {took:3.0f} s", flush=True)


def all_published(store):
    sealed = all(block.sealed for block in store.blocks.index())
    files, published = store.fetch("status", ["files", "published"])
    return sealed and files == published


def checks(store, clean, posts, records):
    """What was compared, what it should be, and what it is."""
    counts, found = store.status().counts, volumes(store)
    yield "records read", records, counts.read - counts.restored
    yield "posts accepted", len({post["id"] for post in posts}), counts.accepted
    yield "bad records kept as dead letters", len(POISON), len(store.health.rejects())
    yield "topic-minutes, against a clean replay", volumes(clean), found
    times = {post["id"]: datetime.fromisoformat(post["created_at"]) for post in reversed(posts)}
    by_minute = Counter((ALL_POSTS, when.timestamp() // 60 * 60) for when in times.values())
    everything = {key: number for key, number in found.items() if key[0] == ALL_POSTS}
    yield "minutes, against the input itself", by_minute, everything

    rows = in_table(store, ["id", "created_at"])
    yield (
        "posts in the table, once each",
        Counter(times.items()),
        Counter(tuple(row.values()) for row in rows),
    )

    names = [ALL_POSTS, *(topic.name for topic in store.topics.all())]
    stored = Counter(
        (name, post.label if name == ALL_POSTS else post.toward[name].label)
        for block in in_pieces(store)
        for post in block
        for name in (ALL_POSTS, *post.topics)
    )
    totals = {
        (name, label): number
        for name, row in zip(names, store.rollups.totals(names).tolist(), strict=True)
        for label, number in zip((*LABELS, None), row, strict=True)
        if number
    }
    yield "topic-classes, against the stored posts", stored, totals

    incidents = sorted(Incidents(store).between(topic="doubt"), key=lambda one: one.opened)
    apart = [one for one, later in pairwise(incidents) if (one.resolved or 1e18) <= later.opened]
    yield "incidents that overlap no other", max(1, len(incidents)), len(apart + incidents[-1:])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--posts", type=int, default=500_000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--sealing-kills", type=int, default=6, metavar="N")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="a new folder for logs and data")
    args = parser.parse_args()
    dice, faults = random.Random(args.seed), [*FAULTS, *[kill_the_sealing] * args.sealing_kills]
    posts = posts_with_a_long_thread(args.posts, dice)
    with (
        TemporaryDirectory() as scratch,
        Broker((folder := (args.keep or Path(scratch)).absolute()) / "kafka") as broker,
        RedisProcess(folder / "redis") as redis,
        RedisProcess(folder / "clean") as clean,
        closing(Topic(broker)) as topic,
        Commands(folder) as commands,
    ):
        (folder / "moodvane.toml").write_text(SETTINGS + topic.toml(), encoding="utf-8")
        parts = list(write_parts(posts, folder, len(faults)))
        commands.run("replay", *dict(parts), "--redis", clean.url, "--workspace", "clean")
        commands.environment["MOODVANE_REDIS_URL"] = redis.url
        commands.program = folder / "eager-moodvane"
        commands.program.write_text(EAGER)
        commands.program.chmod(0o700)
        cluster = Cluster(broker, redis, topic, commands, dice)
        run_with_faults(cluster, faults, parts, dice)
        wait_for(lambda: all_published(cluster.store), *cluster.workers)
        failed = 0
        for name, wanted, got in checks(cluster.store, clean.store("clean"), posts, topic.size()):
            size = f"{got:,}" if isinstance(got, int) else f"{len(got):,}"
            print(f"{'ok' if got == wanted else 'FAILED':<7}{size:>8} {name}")
            if got != wanted:
                failed += 1
                differing = wanted if isinstance(got, int) else wanted.items() ^ got.items()
                print(f"wanted, or differing: {differing!s:.1000}")
    return failed


if __name__ == "__main__":
    sys.exit(main())
