"""The outbox, with a receiver that is down and an alerter that is killed."""

import os
import random
import subprocess
import sys
import time
from collections import Counter
from contextlib import closing

import pytest
from cluster.processes import wait_for
from made_up import post
from redis_server import fill

from moodvane.alerts.alerter import Alerter
from moodvane.alerts.delivery import Courier
from moodvane.core.config import Config
from moodvane.core.settings.alerts import AlertSettings, ChannelSettings
from moodvane.core.settings.topics import Topic
from moodvane.store.redis.incidents import Incidents
from moodvane.store.redis.outbox import Outbox

DOWN = 503, {}, b""
NAMES = [f"brand{letter}" for letter in "abcdefghijkl"]
TOPICS = [Topic(name, name, alert_words=("recall",)) for name in NAMES]


class Clock:
    def __init__(self):
        self.now = time.time() + 60

    def __call__(self):
        return self.now


@pytest.fixture
def configure(receiver, monkeypatch):
    def make(*kinds, **options):
        for kind in kinds:
            monkeypatch.setenv(kind, receiver.url(kind))
        channels = tuple(ChannelSettings(kind, kind, kind, **options) for kind in kinds)
        return Config(alerts=AlertSettings(channels))

    return make


def mention(store, names, seconds=0):
    stream = [post(f"{name}{seconds}", seconds, f"{name} recall") for name in names]
    fill(store, stream, TOPICS, kind="live")


def raise_incidents(store, config, names, seconds=0):
    mention(store, names, seconds)
    Alerter(store, config, notify=True).check_live(time.time())


def work(courier):
    while courier.turn():
        pass


def test_messages_wait_visibly_for_a_receiver_and_keep_their_order(store, receiver, configure):
    config, clock, receiver.trouble["webhook"] = configure("webhook"), Clock(), DOWN
    raise_incidents(store, config, NAMES[:1])
    raise_incidents(store, config, ["nothing"], 3 * 3600)
    with closing(Courier(store, config, clock)) as courier:
        for _ in range(30):
            work(courier)
            clock.now += 1
        opened, resolved = Outbox(store).waiting()
        assert (opened.tries, opened.error, resolved.tries) == (5, "HTTP 503", 0)
        receiver.trouble.clear()
        clock.now += 60
        work(courier)
    assert [body["event"] for body in receiver.taken] == ["opened", "resolved"]
    assert Outbox(store).waiting() == []


def test_a_channel_keeps_under_its_rate_and_holds_up_no_other(store, receiver, configure):
    config, clock = configure("wecom", "webhook"), Clock()
    raise_incidents(store, config, NAMES)
    with closing(Courier(store, config, clock)) as courier:
        for _ in range(30):
            work(courier)
            clock.now += 0.5
        assert Counter("msgtype" in body for body in receiver.taken) == {False: 12, True: 5}

        receiver.trouble["wecom"], before = (200, {}, {"errcode": 45009}), receiver.attempts
        for _ in range(59):
            clock.now += 1
            work(courier)
        assert receiver.attempts == before + 1


def test_a_channel_hears_only_of_its_topics(store, configure):
    raise_incidents(store, configure("webhook", topics=(NAMES[1],)), NAMES[:3])
    (delivery,) = Outbox(store).waiting()
    assert Incidents(store).get([delivery.incident])[0].topic == NAMES[1]


def test_only_one_of_two_alerters_sends(store, receiver, configure):
    config = configure("webhook")
    raise_incidents(store, config, NAMES)
    with closing(Courier(store, config)) as one, closing(Courier(store, config)) as other:
        while one.turn(patience=0) | other.turn(patience=0):
            time.sleep(0.005)
    assert len(receiver.taken) == len(NAMES)


def test_every_incident_arrives_through_an_outage_and_kills(store, receiver, tmp_path):
    config = tmp_path / "moodvane.toml"
    config.write_text('[[alerts.channels]]\nname = "ops"\nkind = "webhook"\nurl_env = "HOOK"\n')
    command = [sys.executable, "-m", "moodvane.cli", "alerter", "--config", config]
    command += ["--redis", store.url, "--workspace", store.name]
    started, rng = [], random.Random(0)

    def restart():
        if started:
            started[-1].kill()
            started[-1].wait()
            # It would lapse by itself after ten seconds.
            store.redis.delete(store.key("outbox:lease"))
        started.append(
            subprocess.Popen(command, env=os.environ | {"HOOK": receiver.url("webhook")})
        )
        return started[-1]

    try:
        receiver.trouble["webhook"] = DOWN
        mention(store, NAMES[:4])
        wait_for(lambda: receiver.attempts >= 4, restart())

        # Killed after the receiver has a message, and before that is recorded.
        mention(store, NAMES[4:8], 60)
        alerter = restart()
        receiver.on_taken = lambda body: (alerter.kill(), alerter.wait())
        receiver.trouble.clear()
        wait_for(lambda: alerter.poll() is not None)
        receiver.on_taken = lambda body: None
        unrecorded = receiver.taken[0]["id"]

        for name in NAMES[8:11]:
            mention(store, [name], 120)
            before = len(receiver.taken)
            wait_for(lambda before=before: len(receiver.taken) > before, restart(), pause=0.002)
            time.sleep(rng.random() / 50)
        mention(store, NAMES[11:], 180)
        incidents, outbox = Incidents(store), Outbox(store)
        wait_for(lambda: incidents.count() == len(NAMES) and not outbox.waiting(), restart())
        started[-1].terminate()
        assert started[-1].wait() == 0
    finally:
        started[-1].kill()

    arrived = Counter(body["id"] for body in receiver.taken)
    assert arrived.keys() == {f"{one.id}-opened" for one in incidents.between()}
    assert arrived[unrecorded] >= 2
    # One kill was aimed between sending and recording, and three more may have fallen there.
    assert arrived.total() - len(arrived) <= 4
