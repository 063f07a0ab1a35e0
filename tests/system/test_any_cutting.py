"""One set of posts, cut, ordered, repeated and restarted at random, always ends the same."""

import random
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import pairwise

import msgspec
import pytest
from cluster.processes import wait_for
from cluster.topic import volumes
from made_up import DAY, TOPICS, at, in_table, stored, stream
from msgspec.structs import replace
from redis_server import shipped_scorer

from moodvane.api.opening import open_store
from moodvane.api.replay import open_replay
from moodvane.api.roles import work
from moodvane.api.run import monitor
from moodvane.core.config import Config
from moodvane.core.settings.sources import FileSettings, SourceSettings
from moodvane.core.settings.store import StoreSettings
from moodvane.ingest.options import ReadOptions
from moodvane.worker.pipeline import Pipeline
from moodvane.worker.replay import Playback

pytestmark = pytest.mark.usefixtures("small_files")


def rows_of(dice):
    """A year of posts, with exact repeats, copies dated later, edits and deletes."""
    posts = stream(400, seconds=365 * DAY, seed=dice.random())

    def later(one, **changes):
        return replace(
            one, created_at=one.created_at + (at(dice.randrange(1, DAY)) - at(0)), **changes
        )

    # A change to a post with replies, or to a reply, decides by its timing what their topics are.
    answered = {one.parent_id for one in posts}
    lone = [one for one in posts if one.id not in answered and not one.parent_id]
    rows = posts + dice.sample(posts, 60) + list(map(later, dice.sample(posts, 30)))
    rows += [
        later(one, text=f"acme {n}", action="edit")
        for n, one in enumerate(dice.choices(lone, k=25))
    ]
    return rows + [later(one, text="", action="delete") for one in dice.sample(lone, 10)]


def cut(rows, dice):
    """Parts that are each in time order, newest first or shuffled, and come in any order."""
    rows = dice.choice([sorted(rows, key=lambda one: one.created_at), dice.sample(rows, len(rows))])
    edges = [0, *sorted(dice.sample(range(1, len(rows)), 5)), len(rows)]
    parts = [rows[start:end][:: dice.choice([1, -1])] for start, end in pairwise(edges)]
    return dice.sample(parts, len(parts))


def outcome(store):
    posts = {one.id: (one.created_at, one.text, one.topics) for one in stored(store)}
    return posts, +volumes(store)


@contextmanager
def running(role, config, count=1):
    stop = threading.Event()
    with ThreadPoolExecutor() as threads:
        roles = [threads.submit(role, config, stop) for _ in range(count)]

        def until(condition):
            wait_for(lambda: condition() or any(one.done() for one in roles))

        try:
            yield until
        finally:
            stop.set()
    for one in roles:
        one.result()


def feed(role, config, parts, send, dice):
    """Sends the parts, and after some of them stops the role and starts it again."""
    with open_store(config, "live") as store:
        sent, waiting = 0, list(enumerate(parts))
        while waiting:
            with running(role, config, 2 if role is work else 1) as until:
                for _ in range(min(dice.randint(2, 4), len(waiting))):
                    number, part = waiting.pop(0)
                    send(number, part)
                    sent += len(part)
                    until(lambda sent=sent: store.status().counts.read >= sent)
        Pipeline(store, shipped_scorer()).upkeep.finish()
        assert sorted(row["id"] for row in in_table(store)) == sorted(outcome(store)[0])
        return outcome(store)


@pytest.mark.parametrize("seed", range(2))
def test_run_replay_and_kafka_workers_agree(seed, tmp_path, topic, redis):
    dice, crawl, encoder = random.Random(seed), tmp_path / "crawl", msgspec.json.Encoder()
    rows = rows_of(dice)
    crawl.mkdir()
    embedded = Config(
        topics=tuple(TOPICS),
        store=StoreSettings(data_dir=str(tmp_path / "data")),
        sources=SourceSettings(files=(FileSettings(str(crawl), poll_seconds=0.1),)),
    )

    def write(number, part):
        (tmp_path / "part").write_bytes(encoder.encode_lines(part))
        (tmp_path / "part").rename(crawl / f"{number}.jsonl")

    followed = feed(monitor, embedded, cut(rows, dice), write, dice)
    with open_replay([str(crawl)], embedded, ReadOptions(), print) as replay:
        replay.play(Playback(batch_size=dice.randint(20, 200)))
        replayed = outcome(replay.store)
    assert len(replayed[0]) == 390
    assert followed == replayed

    shared = StoreSettings(redis=redis.url, table=str(tmp_path / "shared"))
    on_kafka = replace(embedded, store=shared, kafka=topic.settings)

    def produce(_, part):
        topic.produce(list(map(encoder.encode, part)))

    assert feed(work, on_kafka, cut(rows, dice), produce, dice) == replayed
