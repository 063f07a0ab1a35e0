"""The alerter on a real store, fed through the real pipeline."""

import random
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from string import ascii_lowercase

import pytest
from made_up import DAY, START, dump, post
from redis_server import fill

from moodvane.alerts.alerter import Alerter
from moodvane.analysis.evidence import evidence_for
from moodvane.core.config import Config
from moodvane.core.post import Original
from moodvane.core.settings.alerts import AlertSettings, ChannelSettings
from moodvane.core.settings.topics import Topic
from moodvane.store.forgetting import forget
from moodvane.store.redis.incidents import Incidents
from moodvane.store.redis.outbox import Outbox
from moodvane.worker.topic_backfill import save_topic

HOUR = 3600
ACME = Topic("acme", "acme")
WORDY = Topic("acme", "acme", alert_words=("recall",))
CONFIG = Config(alerts=AlertSettings((ChannelSettings("ops", "webhook", "UNUSED"),)))
ids = count()


def posts(start, end, a_minute, text="the acme shop opens at ten", **fields):
    """Evenly spaced, each with its own author and first word."""
    seconds = [start + 60 * n / a_minute for n in range(int((end - start) / 60 * a_minute))]
    words = ["".join(random.Random(f"{at}{text}").choices(ascii_lowercase, k=8)) for at in seconds]
    pairs = zip(seconds, words, strict=True)
    return [post(next(ids), at, f"{word} {text}", **fields) for at, word in pairs]


def in_order(*streams):
    return sorted((one for stream in streams for one in stream), key=lambda one: one.created_at)


def live(store, stream, topic=None, alerter=None):
    """Stores the posts, and checks as of just after the newest."""
    fill(store, stream, topic and [topic], kind="live")
    (alerter or Alerter(store, CONFIG, notify=True)).check_live(store.status().newest + 1)
    return Incidents(store).between()[::-1]


def replayed(store, stream, topic=ACME, batch=10**6):
    alerter = Alerter(store, CONFIG)
    for start in range(0, len(stream), batch):
        fill(store, stream[start : start + batch], [topic])
        alerter.check(store.status().newest)
    alerter.finish()
    return Incidents(store).between()[::-1]


def events(store):
    return [delivery.event for delivery in Outbox(store).waiting()]


CALM = posts(0, 8 * HOUR, 2)
SURGE = posts(5 * HOUR, 5.5 * HOUR, 20, "acme battery catches fire, awful")


def test_a_replay_records_the_same_incidents_at_any_batch_size_and_tells_nobody(new_store):
    stores = [new_store(), new_store()]
    whole = replayed(stores[0], in_order(CALM, SURGE))
    assert whole == replayed(stores[1], in_order(CALM, SURGE), batch=47)
    (incident,) = whole
    assert 0 < incident.opened - START - 5 * HOUR <= 300
    assert incident.peaks.keys() == {"volume", "negative"}
    assert incident.resolved
    assert events(stores[0]) == []


def test_pushing_the_same_posts_again_after_a_restart_is_one_alert(store):
    stream = in_order(CALM[:610], SURGE[:100])
    first, told = live(store, stream, ACME), events(store)
    assert live(store, stream) == first
    assert events(store) == told == ["opened"]


def test_two_alerters_double_nothing(store):
    alerters = [Alerter(store, CONFIG, notify=True) for _ in range(2)]
    stream = in_order(CALM, SURGE)
    with ThreadPoolExecutor(2) as threads:
        for start in range(0, len(stream), 100):
            fill(store, stream[start : start + 100], [ACME], kind="live")
            now = store.status().newest + 1
            list(threads.map(Alerter.check_live, alerters, [now, now]))
    (incident,) = Incidents(store).between()
    assert events(store).count("opened") == events(store).count("resolved") == 1
    assert len(events(store)) <= incident.level + 1


def test_a_worker_that_is_far_behind_and_catches_up_raises_nothing(store):
    alerter, now = Alerter(store, CONFIG), START + 9 * HOUR
    for start, end in [(0, 100), (100, 110), (110, 900), (900, 960)]:
        fill(store, CALM[start:end], [ACME], kind="live")
        alerter.check_live(now := now + 600)
    assert Incidents(store).count() == 0


def test_late_posts_count_in_their_own_minutes(new_store):
    store = new_store()
    assert live(store, CALM[:640], ACME) == []
    (incident,) = live(store, SURGE[:200])
    assert incident.opened < START + 5 * HOUR + 600

    # Half an hour of ordinary posts that a second source delivers at once is no spike.
    store, second = new_store(), posts(15, 5 * HOUR, 6)
    assert live(store, in_order(CALM[:600], second[:-150]), ACME) == []
    assert live(store, second[-150:]) == []


@pytest.mark.parametrize("flood", ["account", "reposts", "near copies"])
def test_a_flood_from_one_account_or_of_one_text_is_no_turn(flood, store):
    angry = "acme is awful and I hate it, the worst shop in town"
    fields = {"author": "bot"} if flood == "account" else {}
    stream = posts(5 * HOUR, 6 * HOUR, 10, angry, **fields)
    for number, one in enumerate(stream):
        if flood == "reposts":
            one.text, one.kind, one.original = "", "repost", Original(angry, "origin")
        elif flood == "near copies":
            one.text = (
                f"@user{number} {angry.upper()}!! {number} https://t.co/{number} #tag{number}"
            )
    assert replayed(store, in_order(CALM, stream)) == []


def test_posts_with_only_a_date_make_no_midnight_spike(store):
    undated = posts(DAY, DAY + 60, 500, date_only=True)
    topic = Topic("acme", "acme", alert_posts_per_hour=200)
    assert replayed(store, in_order(posts(DAY - 4 * HOUR, DAY + HOUR, 2), undated), topic) == []


def test_an_archive_of_dates_alone_is_judged_by_day(store):
    days = [posts(d * DAY, d * DAY + 60, 300 if d == 20 else 30, date_only=True) for d in range(25)]
    (incident,) = replayed(store, in_order(*days))
    assert (incident.kind, incident.opened) == ("volume", START + 21 * DAY)


@pytest.mark.parametrize(
    ("rule", "kind"),
    [
        ({"alert_words": ("FIRE", "召回")}, "word"),
        ({"alert_posts_per_hour": 100}, "volume_rule"),
        ({"alert_negative_share": 0.5}, "negative_rule"),
    ],
)
def test_plain_rules_need_no_history(rule, kind, new_store):
    topic = Topic("acme", "acme", **rule)
    assert [one.kind for one in live(new_store(), SURGE[:110], topic)] == [kind]
    assert live(new_store(), CALM[:90] + posts(0, 60, 5, "a fire elsewhere"), topic) == []


def test_a_new_topic_knows_its_past_and_is_not_alerted_of_it(store):
    alerter = Alerter(store, CONFIG)
    live(store, in_order(CALM, SURGE), Topic("other", "other"), alerter)
    save_topic(store, ACME)
    assert live(store, posts(8 * HOUR, 8.1 * HOUR, 2), alerter=alerter) == []
    assert len(live(store, posts(8.1 * HOUR, 8.3 * HOUR, 100), alerter=alerter)) == 1

    store.topics.remove("acme")
    assert live(store, [], alerter=alerter)[0].resolved


def test_an_acknowledged_incident_only_says_when_it_is_over(store):
    (incident,) = live(store, CALM[:600] + posts(5 * HOUR, 5 * HOUR + 60, 1, "acme recall"), WORDY)
    Incidents(store).acknowledge(incident.id)
    (incident,) = live(store, in_order(CALM[600:], SURGE))
    assert incident.level > 1
    assert incident.acknowledged
    assert events(store) == ["opened", "resolved"]


def test_a_muted_topic_is_recorded_and_told_of_if_it_outlasts_the_mute(store):
    Incidents(store).mute("acme", time.time() + 600)
    assert len(live(store, posts(0, 60, 1, "acme recall"), WORDY)) == 1
    assert len(live(store, posts(3 * HOUR, 3 * HOUR + 60, 1, "acme recall"))) == 2
    assert events(store) == []
    Incidents(store).unmute("acme")
    live(store, posts(3.1 * HOUR, 3.2 * HOUR, 1, "acme recall"))
    assert events(store) == ["opened"]


def test_evidence_folds_copies_and_follows_forgetting(store):
    story = "Acme recall: my kettle melted on the stove"
    copies = [post(f"c{n}", 5 * HOUR + n / 10, f"{story} {n}", author="ann") for n in range(300)]
    others = posts(5 * HOUR, 5 * HOUR + 60, 12, "acme recall of kettles")
    (incident,) = live(store, in_order(CALM[:600], copies, others), WORDY)
    evidence = evidence_for(store, incident)
    assert evidence.authors == 13
    assert [sample.copies for sample in evidence.samples] == [300, 1, 1]
    assert evidence.samples[0].text.startswith(story)
    assert {"recall", "kettles"} <= set(evidence.terms)
    assert "acme" not in evidence.terms

    forget(store, authors=["ann"])
    assert "melted" not in f"{evidence_for(store, incident)} {dump(store)}"
