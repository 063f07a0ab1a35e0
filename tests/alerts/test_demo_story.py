import math

from made_up import DAY, START
from redis_server import fill

from moodvane.alerts.alerter import Alerter
from moodvane.alerts.feed import minute_buckets
from moodvane.alerts.topic_detectors import TopicDetectors
from moodvane.alerts.tracker import Tracker
from moodvane.core.config import Config
from moodvane.ingest.demo import CRISIS_TOPIC, DEMO_TOPICS, HISTORY_SECONDS, demo_posts
from moodvane.ingest.demo.stream import CYCLE_MINUTES
from moodvane.store.redis.incidents import Incidents

HOUR = 3600


def test_the_crisis_is_one_incident_and_the_calm_is_none_whenever_the_demo_starts(store):
    cycle = 60 * CYCLE_MINUTES
    crisis = START + cycle + HISTORY_SECONDS
    fill(store, demo_posts(START, crisis + DAY / 2 + 2 * HOUR, crisis), DEMO_TOPICS, "live")
    Alerter(store, Config()).check_live(crisis + DAY)
    (incident,) = Incidents(store).between()
    assert incident.topic == CRISIS_TOPIC
    assert 0 < incident.opened - crisis <= 20 * 60
    assert incident.resolved

    for start in range(START, START + cycle, 4 * HOUR):
        buckets = minute_buckets(store, start, start + HISTORY_SECONDS)
        for one in store.topics.all():
            findings = TopicDetectors.for_width(60).feed(buckets[one.name], one.topic)
            assert Tracker(one.name).follow(findings, one.topic.sensitivity, math.inf) == []
