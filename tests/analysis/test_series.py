import time
from datetime import UTC, datetime

import numpy as np
import pytest
from msgspec.structs import replace
from redis_server import fill

from moodvane.analysis.net_sentiment import net_sentiment, total_sentiment
from moodvane.analysis.series import GAP, OK, PARTIAL, UNTRACKED
from moodvane.analysis.series_loading import load_series
from moodvane.analysis.topic_summary import topic_summaries, voice_shares
from moodvane.core.durations import DAY
from moodvane.core.post import Post
from moodvane.core.settings.topics import Topic
from moodvane.core.source_status import Gap
from moodvane.worker.topic_backfill import save_topic

LAST_HOUR = "from=2026-03-02T09:00&to=2026-03-02T10:00"


def series_of(scope, topic):
    return load_series(scope, [topic], scope.buckets()[0])[0]


def posts_at(times, text="acme is great"):
    return [Post(text, f"{at}", datetime.fromtimestamp(at, UTC), f"u{at}") for at in times]


@pytest.mark.parametrize(
    "query",
    [
        "",
        "range=30d",
        "zone=Asia/Kathmandu&range=7d",
        "from=2026-03-02T01:07&to=2026-03-02T09:53",
        "from=2026-02-20T01:07&to=2026-03-02T09:53",
        "from=2016-01-01&to=2030-01-01",
        "zone=Asia/Kolkata&from=2026-03-01&to=2026-03-02T14:45",
        "zone=Africa/Monrovia&from=1971-01-01&to=2030-01-01",
        "platform=weibo",
        "language=en",
    ],
)
def test_a_chart_counts_the_very_posts_that_a_search_finds(fire, look, query):
    scope = look(fire, f"topic=Bolt&{query}")
    assert series_of(scope, "Bolt").total == fire.posts.search(scope.selection()).total > 0


def test_a_silent_stream_is_a_gap_and_a_quiet_topic_is_zero(fire, look):
    series = series_of(look(fire), "Tiny")
    hours = (series.edges[:-1] % DAY) // 3600
    assert np.array_equal(series.states == GAP, hours == 3)
    assert np.isnan(series.volume[hours == 3]).all()
    assert (series.volume[hours == 5] == 0).all()
    net, _ = series_of(look(fire), "Acme").rolling
    assert np.isnan(net[hours == 3]).all()
    assert np.isfinite(net[hours == 5]).all()


def test_one_sources_outage_marks_buckets_as_incomplete(store, look):
    start = 1_700_000_040
    fill(store, posts_at([start + 30 * i for i in (0, 1, 2, 3, 6, 7)]))
    store.health.add_gap(Gap(start + 70, start + 170, "down"))
    assert series_of(look(store), "*").states.tolist() == [OK, PARTIAL, GAP, OK]


def test_time_before_a_topic_was_tracked_is_not_zero(new_store, look):
    store = new_store(post_days=1, lateness_days=1)
    fill(store, posts_at(range(1_700_000_000, 1_700_000_000 + 6 * DAY, 1800)), [], "live", 24)
    save_topic(store, Topic("Acme", "acme"))
    series = series_of(look(store, "range=all"), "Acme")
    assert (series.states[0], series.states[-2]) == (UNTRACKED, OK)
    assert np.isnan(series.volume[0])


def test_a_live_stream_that_stopped_ends_in_a_gap(store, look):
    now = int(time.time())
    fill(store, posts_at(range(now - 3000, now - 1800, 20)), kind="live")
    scope = look(store, "range=1h")
    assert scope.stale
    assert (series_of(scope, "*").states[-25:] == GAP).all()


def test_three_posts_get_no_verdict(fire, look):
    series = series_of(look(fire), "Tiny")
    assert (series.total, series.sentiment) == (3, None)
    assert np.isnan(series.rolling[0]).all()


def test_a_thin_topic_has_a_line_from_the_start_of_the_chart(fire, look):
    (bolt,) = topic_summaries(look(fire, LAST_HOUR), ["Bolt"])
    assert bolt.series.posts.sum(1).max() <= 2
    assert np.isfinite(bolt.series.rolling[0]).all()


def test_a_bursts_mood_is_not_drawn_through_the_silence_after_it(store, look):
    start = 1_700_000_040
    fill(store, posts_at([*range(start, start + 300, 10), start + 1200]))
    net, _ = series_of(look(store), "*").rolling
    assert np.isfinite(net[4]) and np.isnan(net[7:]).all()


def test_posts_without_a_time_of_day_are_drawn_by_day(store, look):
    posts = posts_at([1_700_006_400, 1_700_006_400 + DAY])
    fill(store, [replace(post, date_only=True) for post in posts])
    assert series_of(look(store), "*").volume.tolist() == [1, 1]


def test_the_interval_holds_the_truth_about_95_times_in_100():
    counts = np.random.default_rng(0).multinomial(60, [0.5, 0.3, 0.2], 4000).astype(float)
    net, margin = net_sentiment(counts, counts.sum(1))
    assert 0.93 < np.mean(abs(net + 30) <= margin) < 0.97


def test_copies_do_not_narrow_the_interval():
    posts = np.array([[300.0, 0, 100]])
    distinct, copied = (
        total_sentiment(posts, np.array([400])),
        total_sentiment(posts, np.array([4])),
    )
    assert distinct.net == copied.net == -50
    assert copied.margin > 5 * distinct.margin


def test_the_topic_in_trouble_ranks_first_and_thin_data_last(fire, look):
    acme, bolt, tiny = topic_summaries(look(fire, LAST_HOUR), ["Tiny", "Bolt", "Acme"])
    assert [each.series.topic for each in (acme, bolt, tiny)] == ["Acme", "Bolt", "Tiny"]
    assert acme.open_incidents and not bolt.incidents
    assert acme.change.clear and acme.change.points < -60
    assert not bolt.change.clear
    assert acme.against_normal == pytest.approx(6.5, rel=0.2)
    assert bolt.against_normal == pytest.approx(1, rel=0.1)
    assert (tiny.change, tiny.against_normal) == (None, None)


def test_with_nothing_before_a_period_its_halves_are_compared(fire, look):
    (acme,) = topic_summaries(look(fire), ["Acme"])
    assert acme.change.by_halves and acme.change.points < -30


def test_shares_of_voice_add_up(fire, look):
    scope = look(fire, "from=2026-03-02T02:00&to=2026-03-02T05:00&platform=x")
    by_bucket, total = voice_shares([series_of(scope, name) for name in ("Acme", "Bolt")])
    assert total == pytest.approx([2 / 3, 1 / 3])
    assert np.isnan(by_bucket[len(by_bucket) // 2]).all()
