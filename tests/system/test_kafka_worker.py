"""The worker's loop, in this process, against a real broker and a real Redis."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from datetime import UTC, datetime, timedelta

from cluster.processes import wait_for
from kafka import KafkaAdminClient, KafkaProducer
from redis_server import shipped_scorer

from moodvane.core.config import Config
from moodvane.core.settings.topics import Topic
from moodvane.ingest.kafka import ensure_topic
from moodvane.worker.kafka_loop import consume
from moodvane.worker.pipeline import Pipeline

START = datetime(2024, 5, 1, tzinfo=UTC)


def posts(first, last):
    return [
        json.dumps(
            {"id": str(n), "text": "good tea", "created_at": str(START + timedelta(minutes=n))}
        ).encode()
        for n in range(first, last)
    ]


@contextmanager
def worker(topic, store):
    """Yields a function that waits until so many records have been read, and gives the counts."""
    config, stop = Config((Topic("tea", "tea"),), kafka=topic.settings), threading.Event()
    with ThreadPoolExecutor() as threads:
        loop = threads.submit(consume, config, store, Pipeline(store, shipped_scorer()), stop)

        def after(records):
            wait_for(lambda: loop.done() or store.status().counts.read >= records)
            assert not loop.done(), loop.result()
            return store.status().counts

        try:
            yield after
        finally:
            stop.set()
        loop.result()


def test_bad_records_become_dead_letters_with_their_place(topic, store):
    newer = b'{"text": "x", "created_at": "2024-05-01T00:00:00Z", "version": 99}'
    topic.produce([b"{oops", newer, b'{"text": "no time"}', *posts(0, 3)], partition=2)
    with worker(topic, store) as after:
        counts = after(6)
    assert (counts.accepted, counts.rejected) == (3, 3)
    letters = {letter.place: letter for letter in store.health.rejects()}
    assert letters[f"{topic.name}/2@0"].raw == "{oops"
    assert "version" in letters[f"{topic.name}/2@1"].reason


def test_other_producers_may_use_any_key_and_compression(topic, store):
    for codec in ("gzip", "snappy", "lz4", "zstd"):
        topic.produce([None, *posts(0, 20)[::-1] * 2], compression_type=codec)
    with worker(topic, store) as after:
        counts = after(164)
    assert (counts.accepted, counts.duplicate) == (20, 140)


def test_an_aborted_transaction_is_not_counted_and_leaves_no_lag(topic, store):
    with closing(KafkaProducer(bootstrap_servers=topic.servers, transactional_id="t")) as producer:
        producer.init_transactions()
        for first, end in (0, producer.commit_transaction), (10, producer.abort_transaction):
            producer.begin_transaction()
            for value in posts(first, first + 10):
                producer.send(topic.name, value, partition=0)
            producer.flush()
            end()
    with worker(topic, store) as after:
        after(10)
        wait_for(lambda: sum(lane.position for lane in store.lanes().values()) == 22)
    assert store.status().counts.read == 10


def test_records_that_kafka_deleted_unread_are_a_reported_gap(topic, store):
    topic.produce(posts(0, 10), partition=0)
    with worker(topic, store) as after:
        after(10)
    topic.produce(posts(10, 40), partition=0)
    with closing(KafkaAdminClient(bootstrap_servers=topic.servers)) as admin:
        admin.delete_records({topic.partitions[0]: 30})
    with worker(topic, store) as after:
        assert after(20).accepted == 20
    (gap,) = store.health.gaps()
    assert "20 records" in gap.reason
    assert gap.start <= (START + timedelta(minutes=10)).timestamp()
    assert gap.end == (START + timedelta(minutes=30)).timestamp()


def test_a_topic_made_again_is_read_from_its_start(topic, store):
    topic.produce(posts(0, 10), partition=0)
    with worker(topic, store) as after:
        after(10)
    with closing(KafkaAdminClient(bootstrap_servers=topic.servers)) as admin:
        admin.delete_topics([topic.name])
        wait_for(lambda: topic.name not in admin.list_topics())
    ensure_topic(topic.settings, topic.name)
    topic.produce(posts(10, 40), partition=0)
    with worker(topic, store) as after:
        assert after(40).accepted == 40


def test_a_redis_that_comes_back_empty_is_filled_again_with_no_new_record(topic, redis):
    topic.produce(posts(0, 50))
    store = redis.store()
    with worker(topic, store) as after:
        after(50)
        redis.client.flushall()
        assert after(50).accepted == 50
    assert store.rollups.totals(["tea"]).sum() == 50
