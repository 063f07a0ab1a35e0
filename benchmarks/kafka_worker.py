"""Kafka workers beside the usual hand-made one, and the time from Kafka to Redis.

CPU time is the workers' and Redis's, without start-up. The broker's is left out on both sides.
"""

import json
import re
import signal
import time
from bisect import bisect_right
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from datetime import timedelta
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from kafka import KafkaConsumer
from msgspec.structs import replace
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from benchmarks.peers import DATA
from benchmarks.pipeline import redis_cpu, topics_for
from moodvane.ingest.archives import Archives
from moodvane.ingest.publisher import Publisher
from tests.cluster.broker import Broker
from tests.cluster.processes import Commands, free_port, get, wait_for
from tests.cluster.redis_process import RedisProcess
from tests.cluster.topic import Topic, busy_workers

WARM_UP = 2_000
RATE, LATENCY_SECONDS = 2_000, 15


def hand_made(broker, redis, posts):
    """CPU seconds for kafka-python, VADER and one Redis command a post. It has no topics."""
    with closing(Topic(broker)) as topic, closing(Publisher(topic.settings, topic.name)) as out:
        out.publish(posts)
        vader, store = SentimentIntensityAnalyzer(), redis.store()
        consumer = KafkaConsumer(
            topic.name, bootstrap_servers=topic.servers, group_id="g", auto_offset_reset="earliest"
        )
        for number, record in enumerate(islice(consumer, len(posts))):
            if number == WARM_UP:
                began = time.process_time() + redis_cpu(store)
            post = json.loads(record.value)
            text = post["text"] or post.get("original", {}).get("text", "")
            score = vader.polarity_scores(text)["compound"]
            label = "positive" if score >= 0.05 else "negative" if score <= -0.05 else "neutral"
            redis.client.hincrby(f"hand-made:{post['created_at'][:16]}", label)
        seconds = time.process_time() + redis_cpu(store) - began
        consumer.close()
        return seconds


@contextmanager
def warm_workers(broker, redis, posts, count):
    """Yields the topic, its publisher, the workers by metrics port, and a wait for the rest."""
    redis.client.flushall()
    store = redis.store()
    with (
        TemporaryDirectory() as folder,
        closing(Topic(broker, session_seconds=600)) as topic,
        closing(Publisher(topic.settings, topic.name)) as publisher,
        Commands(Path(folder)) as commands,
    ):
        Path(folder, "moodvane.toml").write_text(topic.toml())
        options = [f"--topic={one.name}={one.query}" for one in topics_for(posts, 20)]
        workers = {
            port: commands.start("worker", *options, "--redis", redis.url, "--metrics-port", port)
            for port in (free_port() for _ in range(count))
        }

        def until(condition):
            wait_for(condition, *workers.values(), pause=0.02)

        until(lambda: busy_workers(store) == count)
        publisher.publish(posts[:WARM_UP])
        until(lambda: store.status().counts.read == WARM_UP)
        yield topic, publisher, workers, until


def cpu(port):
    return float(re.search(r"^process_cpu_seconds_total (.+)", get(port, "/metrics")[1], re.M)[1])


def ours(broker, redis, posts, count):
    """The workers' CPU seconds, Redis's, and the seconds that passed, to clear a backlog."""
    store = redis.store()
    with warm_workers(broker, redis, posts, count) as (_, publisher, workers, until):
        before = sum(map(cpu, workers)), redis_cpu(store)
        for worker in workers.values():
            worker.send_signal(signal.SIGSTOP)
        publisher.publish(posts[WARM_UP:])
        began = time.perf_counter()
        for worker in workers.values():
            worker.send_signal(signal.SIGCONT)
        until(lambda: store.status().counts.read == len(posts))
        passed = time.perf_counter() - began
        return sum(map(cpu, workers)) - before[0], redis_cpu(store) - before[1], passed


def latencies(broker, redis, posts):
    """For each post, from its record's timestamp until Redis is seen to be past its offset."""
    posts, store, seen = posts[: WARM_UP + RATE * LATENCY_SECONDS], redis.store(), []
    with warm_workers(broker, redis, posts, 1) as (topic, publisher, _, _):

        def publish():
            began, step = time.monotonic(), RATE // 50
            for start in range(WARM_UP, len(posts), step):
                time.sleep(max(0, began + (start - WARM_UP) / RATE - time.monotonic()))
                publisher.publish(posts[start : start + step])
            return (len(posts) - WARM_UP) / (time.monotonic() - began)

        def look():
            lanes = {int(name.split("/")[1]): lane.position for name, lane in store.lanes().items()}
            seen.append((time.time(), lanes))
            return sum(lanes.values()) == len(posts)

        with ThreadPoolExecutor() as threads:
            look()
            rate = threads.submit(publish)
            wait_for(look, pause=0.01)
        found = []
        for record in topic.records():
            if at := bisect_right(seen, record.offset, key=lambda one: one[1][record.partition]):
                found.append(seen[at][0] - record.timestamp / 1000)
        return rate.result(), found


def compare(broker, redis, name, posts):
    size, theirs = len(posts) - WARM_UP, hand_made(broker, redis, posts)
    one, in_redis, one_wall = ours(broker, redis, posts, 1)
    two, _, two_wall = ours(broker, redis, posts, 2)
    print(f"{name}: {size:,} posts")
    print(f"  hand-made worker             {size / theirs:7,.0f} a CPU-second")
    print(f"  one worker, with 20 topics   {size / (one + in_redis):7,.0f} a CPU-second", end="")
    print(f"   {theirs / (one + in_redis):.2f}x")
    print(f"  two workers against one      {one / two:.2f}x a worker CPU-second", end="")
    print(f", {one_wall / two_wall:.2f}x by the clock", flush=True)


def main():
    election = Archives([DATA / "streams" / "x_uk_election.jsonl.xz"]).posts()
    election = sorted(election, key=lambda post: post.created_at)
    # These have no retweets to share work between, and no ids, authors or times of their own.
    tweets = Archives([DATA / "unlabelled" / "en_tweets.jsonl.xz"], need_time=False).posts()
    start = election[0].created_at
    tweets = [
        replace(post, id=str(n), author=f"u{n % 19_997}", created_at=start + timedelta(0, n / 20))
        for n, post in enumerate(islice(tweets, 62_000))
    ]
    with (
        TemporaryDirectory() as folder,
        Broker(Path(folder, "kafka")) as broker,
        RedisProcess(Path(folder, "redis")) as redis,
    ):
        compare(broker, redis, "x_uk_election", election)
        compare(broker, redis, "en_tweets", tweets)
        rate, seconds = latencies(broker, redis, tweets)
    median, tail = np.percentile(seconds, [50, 99]) * 1000
    print(
        f"Kafka to Redis at {rate:,.0f} posts a second: median {median:.0f} ms, p99 {tail:.0f} ms"
    )


if __name__ == "__main__":
    main()
