"""An analyst's day, in Chromium, against a real server and store."""

import json
import re
import time

import pytest
from playwright.sync_api import expect

from moodvane.core.incident import AlertDelivery
from moodvane.core.source_status import SourceStatus
from moodvane.ingest.batch import Rejected
from moodvane.store.redis.incidents import Incidents
from moodvane.store.redis.outbox import Outbox

LAST_HOUR = "from=2026-03-02T09:00:00Z&to=2026-03-02T10:00:00Z"


@pytest.fixture(scope="module")
def morning(load_morning):
    return load_morning("morning")


@pytest.fixture
def visit(page, morning):
    return lambda name, query="": page.goto(f"/{name}?workspace={morning.name}&{query}")


def figure(page, name):
    return page.locator(f"[data-figure={name}]")


def press(page, name):
    page.get_by_role("button", name=name).first.click()


def enter(page, label, text):
    page.get_by_label(label, exact=True).fill(text)
    page.get_by_label(label, exact=True).press("Enter")


def test_from_the_overview_to_the_posts_behind_a_turn(page, visit):
    visit("")
    rows = page.locator(".ranking tbody tr")
    expect(rows).to_contain_text(["Acme", "Bolt", "Tiny"])
    expect(rows.first).to_contain_text("Open")
    expect(rows.last).to_contain_text("Too few posts")
    expect(page.locator(".freshness")).to_contain_text(re.compile("Replay.*UTC\\+8", re.S))

    rows.first.get_by_role("link").click()
    expect(figure(page, "posts")).to_have_text("1,741")
    for drawn in ("path.band", "path.normal", "path.bar.negative", ".mark.incident", ".shade.gap"):
        expect(page.locator(f".chart {drawn}").first).to_be_attached()

    page.locator(".column[data-span^='2026-03-02T09:00']").hover()
    page.mouse.down()
    page.locator(".column").last.hover(force=True)
    page.mouse.up()
    expect(figure(page, "span")).to_have_text("2 Mar 2026, 17:00 – 18:00 · 781 posts")
    expect(page.locator(".why .post").first).to_contain_text("300 copies")
    page.locator(".row", has_text="#recall").click()
    expect(page.locator(".why .post").first).to_contain_text("#recall")
    page.go_back()
    expect(page.locator(".why .post").first).to_contain_text("300 copies")

    press(page, "Notes")
    page.get_by_label("Note", exact=True).fill("Press office told")
    press(page, "Add note")
    expect(page.locator(".mark.note")).to_have_attribute("aria-label", "Press office told")
    page.keyboard.press("Escape")

    page.get_by_role("link", name="Search", exact=True).click()
    enter(page, "Query", "desk OR (caught fire)")
    expect(figure(page, "found")).to_have_text("301 posts")
    expect(page).to_have_url(re.compile("topic=Acme"))
    enter(page, "Query", "desk OR (")
    expect(page.locator(".notice pre")).to_contain_text("at character")


def test_range_filters_and_language_live_in_the_address(page, visit):
    visit("topic", "topic=Bolt")
    expect(figure(page, "posts")).to_have_text("594")
    press(page, "Filter")
    page.get_by_role("combobox", name="Platform").click()
    page.get_by_role("option", name="Weibo").click()
    expect(figure(page, "posts")).to_have_text("54")
    page.keyboard.press("Escape")
    page.get_by_text("1h", exact=True).click()
    expect(figure(page, "net")).to_have_text("Too few posts")
    press(page, "中文")
    expect(figure(page, "net")).to_have_text("样本太少")
    page.reload()
    expect(figure(page, "posts")).to_have_text(re.compile(r"^[67]$"))
    expect(page.locator(".freshness")).to_contain_text("平台 · 微博")


def test_a_correction_moves_the_chart_and_is_exported(page, visit):
    visit("topic", "topic=Acme&from=2026-03-02T09:04:00Z&to=2026-03-02T09:05:00Z&author=ann")
    # The whole tip, since which shares move depends on the label that the model gave.
    tip = page.locator(".tip", has_text="Negative")
    before = tip.text_content()
    page.locator(".why .post").click()
    drawer = page.get_by_role("dialog")
    expect(drawer.locator(".scores")).to_contain_text("without context")
    expect(drawer.locator(".words")).to_contain_text("horrible")
    expect(drawer.locator(".thread")).to_contain_text("21 posts")
    drawer.get_by_role("button", name="Neutral").click()
    expect(drawer.locator(".opened")).to_contain_text("Neutral · corrected")
    expect(tip).not_to_have_text(before)
    with page.expect_download() as download:
        drawer.get_by_role("link", name="Export all corrections").click()
    correction = json.loads(download.value.path().read_text())
    assert (correction["id"], correction["label"]) == ("root", "neutral")

    drawer.locator(".thread .post").first.click()
    expect(drawer.locator(".opened")).to_contain_text("sad and scary")
    expect(drawer.get_by_role("link", name="Open the original")).to_have_attribute(
        "href", re.compile(r"https://x\.com/i/status/\d+")
    )
    page.keyboard.press("Escape")
    expect(page).not_to_have_url(re.compile("post="))


def test_a_new_topic_is_filled_in_and_compared(page, visit, morning):
    visit("topics")
    expect(page.locator(".footnote")).to_contain_text("moodvane.toml")
    enter(page, "Name", "Fire")
    enter(page, "Query", '"caught fire"')
    expect(figure(page, "matches")).to_contain_text("matches 1 stored post")
    page.get_by_text("Also take in the replies").click()
    press(page, "Save and track")
    expect(figure(page, "posts")).to_have_text("21")

    visit("compare", f"compare=Bolt&compare=Fire&{LAST_HOUR}")
    expect(figure(page, "voice")).to_have_text(["76%", "24%"])
    expect(page.locator("path.line.topic-0")).to_be_attached()

    visit("topics", "topic=Fire")
    press(page, "Remove")
    press(page, "Stop tracking")
    expect(page.locator(".listing .post")).to_have_count(3)


def test_incidents_and_health(page, visit, morning):
    visit("incidents")
    card = page.locator(".incident-card").first
    expect(card).to_contain_text("Acme")
    press(page, "Acknowledge")
    expect(card).to_contain_text("Acknowledged")
    press(page, "Mute topic")
    page.get_by_role("menuitem", name="8 hours").click()
    expect(card).to_contain_text("Muted until")
    assert Incidents(morning).mutes()["Acme"] == pytest.approx(time.time() + 8 * 3600, abs=600)
    press(page, "Unmute")
    expect(card).not_to_contain_text("Muted")

    morning.save_source(SourceStatus("bluesky", state="retrying", detail="connection reset"))
    morning.health.report("worker", "one", lag=1200)
    morning.health.add_rejects([Rejected("a.csv:7", "no time", "1,hello")])
    transaction = morning.transaction()
    Outbox(morning).add(
        transaction, [AlertDelivery("1", "on-call", "1", "opened", 1, 3, "HTTP 500")]
    )
    transaction.commit()
    page.get_by_role("link", name="Health").click()
    expect(page.locator(".sources")).to_contain_text("connection reset")
    expect(page.locator(".roles")).to_contain_text("1,200 posts")
    expect(page.locator(".latest_rejects")).to_contain_text("a.csv:7")
    expect(page.locator(".failed")).to_contain_text("HTTP 500")


def test_handing_over(page, visit):
    visit("topic", f"topic=Acme&{LAST_HOUR}")
    press(page, "Export")

    def downloaded(name):
        with page.expect_download() as download:
            page.get_by_role("link", name=name).click()
        return download.value.path().read_bytes()

    assert downloaded("Posts CSV").count(b"\r\n") == 1 + 781
    assert sum(json.loads(row)["posts"] for row in downloaded("Series JSON").splitlines()) == 781
    assert downloaded("Posts Parquet").startswith(b"PAR1")
    brief = downloaded("HTML").decode()
    page.goto("about:blank")
    page.set_content(brief)
    expect(figure(page, "posts")).to_have_text("781")
    expect(page.locator("path.bar.negative")).to_be_visible()
