import pytest
from live_services import X

from moodvane.core.settings.topics import Topic
from moodvane.ingest.live.runner import retry_delay
from moodvane.ingest.live.x_rules import MAX_RULE_LENGTH, rules_for


@pytest.fixture
def service_type():
    return X


def rules(rig):
    return {(rule["value"], rule["tag"]) for rule in rig.service.rules}


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ('Tea AND "oat milk" NOT iced', ['tea "oat milk" -iced']),
        ("(tea OR #brew) lang:en", ["(tea OR #brew) lang:en"]),
        ("tea -(iced OR from:bot)", ["tea -iced -from:bot"]),
        ("tea -(iced cold) (hot OR -milk) lang:zh", ["tea"]),
        ("@shop OR $tea OR at&t OR brew*", ['(@shop OR $tea OR "at&t" OR brew)']),
        ("手機", ["(手机 OR 手機)"]),
        ('"say ""hi"""', ['"say \\"hi\\""']),
        ("tea OR NOT coffee", []),
        ("lang:en", []),
        ("from:茶馆", []),
        ("*", []),
        ("tea NEAR/3 (cold OR iced) -(a NEAR/1 b)", ["tea (cold OR iced)"]),
        ("{US} -{WHO} genre:news -emotion:joy min_likes:5", ["us"]),
        ("to:shop is:reply -is:repost -is:quote", ["to:shop is:reply -is:retweet"]),
        ("is:reply", []),
    ],
)
def test_rules(query, expected):
    assert rules_for(query) == expected


def test_a_long_query_is_spread_over_rules():
    words = [f"word{number}" for number in range(300)]
    found = rules_for(" OR ".join(words))
    assert max(map(len, found)) <= MAX_RULE_LENGTH
    assert " OR ".join(found).split(" OR ") == sorted(words)


def test_waits_follow_x_s_schedule():
    assert [retry_delay("network", n) for n in (0, 1, 2, 99)] == [0, 0.25, 0.5, 16]
    assert [retry_delay("server", n) for n in (0, 1, 2, 5000)] == [5, 10, 20, 320]


def test_rules_follow_the_topics_and_leave_other_programs_alone(rig):
    rig.service.rules = [
        {"id": "1", "value": "cats", "tag": "theirs"},
        {"id": "2", "value": "tea", "tag": "theirs"},
        {"id": "3", "value": "old", "tag": "moodvane"},
    ]
    theirs = {("cats", "theirs"), ("tea", "theirs")}
    rig.topics += [Topic("coffee", "coffee"), Topic("refused", "invalid")]
    with rig.running():
        assert rules(rig) == theirs | {("coffee", "moodvane")}
        rig.service.publish(1, "cats")
        rig.receives(rig.service.publish(1, "tea\u2028time") + rig.service.publish(1, "coffee"))
        rig.topics = [Topic("milk", "milk")]
        rig.until(lambda: rules(rig) == theirs | {("milk", "moodvane")})


def test_it_waits_for_a_topic(rig):
    rig.topics = []
    with rig.running(wait=False):
        rig.until(lambda: rig.status.state == "paused")
        assert "needs a topic" in rig.status.detail
        rig.topics = [Topic("tea", "tea")]
        rig.until(lambda: rig.status.state == "live")


def test_the_cap_holds_across_a_restart_and_lifts_at_midnight(rig):
    with rig.running("max_posts_per_day = 5"):
        texts = rig.service.publish(3)
        rig.receives(texts)
    rig.timeline.skip(60)
    with rig.running("max_posts_per_day = 5\nfill_hours = 0"):
        texts += rig.service.publish(10)[:2]
        rig.until(lambda: any("cap" in gap.reason for gap in rig.status.gaps))
        assert rig.status.gaps[-1].end % 86_400 < 3600
        rig.receives(texts + rig.service.publish(1))


def test_search_stops_at_the_cap_and_the_rest_is_a_gap(rig):
    with rig.running():
        pass
    missed = rig.service.publish(50)
    with rig.running("max_posts_per_day = 20"):
        rig.until(lambda: rig.status.gaps)
        rig.receives(missed[-20:] + rig.service.publish(1))
    assert rig.status.gaps[0].start <= rig.service.posts[0][1]


def test_an_outage_beyond_fill_hours_is_a_gap(rig):
    with rig.running():
        pass
    rig.timeline.skip(600)
    rig.service.publish(1, "old tea")
    rig.timeline.skip(3 * 3600)
    texts = rig.service.publish(1)
    rig.timeline.skip(60)
    with rig.running("fill_hours = 1"):
        rig.receives(texts)
    [gap] = rig.status.gaps
    assert gap.start < rig.service.posts[0][1] < gap.end < rig.service.posts[1][1]


def test_a_busy_search_is_tried_again_and_a_forbidden_one_is_a_gap(rig):
    with rig.running():
        pass
    missed = rig.service.publish(2)
    rig.service.search_refusal = 429, {}
    with rig.running():
        began = rig.timeline.now()
        rig.until(lambda: rig.status.heard_at > began + 200)
        streamed = rig.service.publish(1)
        rig.receives(streamed)
        rig.service.search_refusal = None
        rig.receives(missed + streamed)
    rig.service.search_refusal = 403, {}
    with rig.running():
        rig.until(lambda: rig.status.gaps)
        assert rig.status.state == "live"
    assert "no access" in rig.status.gaps[0].reason


def test_the_server_s_own_wait_is_obeyed(rig):
    rig.service.trouble = "rate limit"
    rig.service.rate_limit = 429, {}, [("x-rate-limit-reset", int(rig.timeline.now()) + 900)]
    with rig.running(wait=False):
        rig.until(lambda: rig.timeline.sleeps)
    assert 800 < rig.timeline.sleeps[0] <= 900


def test_a_missing_token_names_its_variable(rig):
    with rig.running("token_env = 'NO_SUCH_VARIABLE'"):
        rig.until(lambda: rig.error)
    assert "set the environment variable NO_SUCH_VARIABLE" in str(rig.error)
