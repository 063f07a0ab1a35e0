import hmac
import json

import pytest
from cluster.processes import free_port
from hypothesis import given
from hypothesis import strategies as st
from receiver import SECRET

from moodvane.alerts.channels import Channel, SendError
from moodvane.alerts.message import Message, compose, inert
from moodvane.alerts.tracker import open_incident
from moodvane.cli.main import main
from moodvane.core.errors import MoodvaneError
from moodvane.core.incident import AlertDelivery, Evidence, Finding, Sample
from moodvane.core.settings.alerts import ChannelSettings
from moodvane.core.settings.dashboard import DashboardSettings

KINDS = ["webhook", "dingtalk", "wecom", "feishu", "apprise"]
NOON = 1_767_268_800


@pytest.fixture
def channel(receiver, monkeypatch):
    def make(kind, url=None, secret=SECRET):
        monkeypatch.setenv("ADDRESS", receiver.url(kind) if url is None else url)
        monkeypatch.setenv("SIGNING", secret)
        signs = kind not in ("wecom", "apprise")
        return Channel(ChannelSettings("ops", kind, "ADDRESS", "SIGNING" if signs else None))

    return make


def message(text="Refund me", language="en", topic="Acme", zone=""):
    incident = open_incident(topic, Finding("negative", NOON + 720, NOON, 0.55, 0.2))
    evidence = Evidence(87, ["refund", "broken"], [Sample(text, "ann", "", n) for n in (300, 1, 1)])
    delivery = AlertDelivery("one-opened", "ops", incident.id, "opened", 0)
    return compose(delivery, incident, evidence, language, DashboardSettings(timezone=zone), "live")


def test_a_message_explains_itself():
    assert message().text(2048).splitlines() == [
        "Moodvane alert · Acme: more posts are negative",
        "55% negative over 12 min, against 20% usually",
        "Since 2026-01-01 12:00 UTC",
        "Authors: 87",
        "Terms: refund, broken",
        "• “Refund me” ×300",
        "• “Refund me”",
        "• “Refund me”",
        "http://127.0.0.1:8501/topic?topic=Acme&from=2026-01-01T10:00:00Z"
        "&to=2026-01-01T13:12:00Z&workspace=live",
    ]
    assert message(language="zh", zone="Asia/Shanghai").lines[:2] == [
        "12 分钟内负面占 55%，平时为 20%",
        "开始于 2026-01-01 20:00 Asia/Shanghai",
    ]


@pytest.mark.parametrize("kind", KINDS)
def test_each_service_takes_the_longest_message(kind, channel, receiver):
    channel(kind).send(message("😡" * 5000, "zh", topic="风" * 100))
    assert "55%" in json.dumps(receiver.taken)


@pytest.mark.parametrize("kind", KINDS)
def test_post_text_mentions_nobody_and_is_no_markup(kind, channel, receiver):
    text = (
        '@everyone <!channel> <at user_id="all">x</at> ![a](http://127.0.0.1/a) **b**\n# c\x1b[2J'
    )
    channel(kind).send(message(text, topic="<@all>"))
    (body,) = receiver.taken
    shown = json.dumps(body.get("text") or body.get("content") or [body["title"], body["message"]])
    assert "everyone" in shown
    for live in ["@", "<", "](", "**", "127.0.0.1/a", r"\n# c", r"\u001b"]:
        assert live not in shown


@given(st.text(), st.integers(40, 400))
def test_a_message_is_cut_to_size_and_each_post_stays_one_line(text, size):
    assert len(inert(text).splitlines()) <= 1
    assert len(Message("id", "opened", text, [text], "http://x/").text(size).encode()) <= size


def test_a_webhook_has_a_stable_id_and_a_signature(channel, receiver):
    channel("webhook").send(message())
    (headers, raw), (body,) = receiver.last, receiver.taken
    assert body["id"] == headers["Idempotency-Key"] == "one-opened"
    assert (body["incident"]["kind"], body["incident"]["time"]) == (
        "negative",
        "2026-01-01T12:12:00Z",
    )
    assert body["evidence"]["samples"][0]["copies"] == 300
    digest = hmac.digest(SECRET.encode(), raw, "sha256").hex()
    assert headers["X-Moodvane-Signature"] == f"sha256={digest}"


@pytest.mark.parametrize(("kind", "code"), [("dingtalk", "310000"), ("feishu", "19021")])
def test_a_wrong_secret_is_refused_under_http_200(kind, code, channel):
    with pytest.raises(SendError, match=code):
        channel(kind, secret="another-secret").send(message())


@pytest.mark.parametrize(
    ("kind", "trouble", "pause"),
    [
        ("dingtalk", (200, {}, {"errcode": 130101}), 600),
        ("wecom", (200, {}, {"errcode": 45009}), 60),
        ("feishu", (200, {}, {"code": 11232}), 60),
        ("wecom", (200, {}, b"<html>Log in to use this network</html>"), 0),
        ("feishu", (200, {}, []), 0),
        ("webhook", (429, {"Retry-After": "7"}, b""), 7),
        ("webhook", (302, {"Location": "/elsewhere"}, b""), 0),
        ("apprise", (500, {}, b""), 0),
    ],
)
def test_refusals_fail_and_rate_limits_pause(kind, trouble, pause, channel, receiver):
    receiver.trouble[kind] = trouble
    with pytest.raises(SendError) as raised:
        channel(kind).send(message())
    assert (raised.value.pause, receiver.attempts) == (pause, 1)


@pytest.mark.parametrize("scheme", ["http", "json"])
def test_an_error_holds_no_secret(scheme, channel):
    url = f"{scheme}://127.0.0.1:{free_port()}/made-up-token"
    with pytest.raises(SendError) as raised:
        channel("webhook" if scheme == "http" else "apprise", url).send(message())
    assert "made-up-token" not in str(raised.value)


@pytest.mark.parametrize(
    ("kind", "url", "said"),
    [
        ("wecom", " ", "set the environment variable ADDRESS"),
        ("webhook", "127.0.0.1/hook", "an http"),
        ("apprise", "nonsense://127.0.0.1", "one Apprise URL"),
    ],
)
def test_a_channel_that_cannot_work_says_how_to_mend_it(kind, url, said, channel):
    with pytest.raises(MoodvaneError, match=said):
        channel(kind, url)


def test_the_test_command_reports_each_channel(receiver, tmp_path, monkeypatch, capsys):
    config = tmp_path / "moodvane.toml"
    table = '[[alerts.channels]]\nname = "{0}"\nkind = "{0}"\nurl_env = "{0}_url"\n'
    config.write_text(table.format("dingtalk") + table.format("wecom"))
    for kind in "dingtalk", "wecom":
        monkeypatch.setenv(f"{kind}_url", receiver.url(kind))
    assert main(["test-alert", "--config", str(config)]) == 1
    assert capsys.readouterr().out.splitlines() == [
        "dingtalk: failed: refused with code 310000: sign not match",
        "wecom: sent",
    ]
    assert main(["test-alert", "wecom", "--config", str(config)]) == 0
    assert "测试消息" in receiver.taken[-1]["text"]["content"]
