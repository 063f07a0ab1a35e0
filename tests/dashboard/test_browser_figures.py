"""Switching the measure, genres, corrections toward a topic, and checking labels, in Chromium."""

import pytest
from made_up import post
from playwright.sync_api import expect
from redis_server import fill
from stand_in import StandIn

from moodvane.core.settings.topics import Topic

TEXTS = ["Acme+ but bolt- makes me gloomy and scared"] * 3 + ["the news on acme is sunny today"]
POSTS = [post(n, 60 * n, f"{n**3:x}z {TEXTS[n % 4]}") for n in range(120)]


@pytest.fixture
def visit(page, store):
    fill(
        store,
        POSTS,
        [Topic("Acme", "acme"), Topic("Bolt", "bolt", sentiment="mood")],
        scorer=StandIn(),
    )
    return lambda name, query="": page.goto(f"/{name}?workspace={store.name}&topic=Acme&{query}")


def figure(page, name):
    return page.locator(f"[data-figure={name}]")


def test_a_page_says_its_measure_and_switches_it(page, visit):
    visit("")
    expect(page.locator(".ranking tbody tr")).to_contain_text(["Bolt mood", "+70"])
    page.get_by_role("link", name="Acme").click()
    shown = figure(page, "measure").locator("[aria-current=true]")
    expect(shown).to_have_text("Toward the topic")
    expect(figure(page, "net")).to_contain_text("+70")
    expect(page.locator(".why .post", has_text="gloomy").first).to_contain_text("Positive")

    page.get_by_role("link", name="Mood of the post").click()
    expect(shown).to_have_text("Mood of the post")
    expect(figure(page, "negative")).to_have_text("55%")
    expect(page.locator(".why .post", has_text="gloomy").first).to_contain_text("Negative")
    expect(figure(page, "personal")).to_contain_text("−60")
    expect(figure(page, "news")).to_contain_text("+70")
    expect(figure(page, "fear")).to_contain_text("75%")

    page.get_by_role("link", name="Emotion", exact=True).click()
    expect(page.locator("path.bar.fear")).to_be_attached()
    figure(page, "news").get_by_role("link").click()
    expect(figure(page, "posts")).to_have_text("30")
    expect(page.locator(".freshness")).to_contain_text("Genre · Media and notices")


def test_a_correction_on_a_topics_page_is_toward_the_topic(page, visit, store):
    visit("topic", "author=u0")
    page.locator(".why .post").click()
    drawer = page.get_by_role("dialog")
    drawer.get_by_role("button", name="Neutral").click()
    expect(figure(drawer, "toward")).to_have_text(
        ["Toward Acme Neutral · corrected", "Toward Bolt Negative"]
    )
    expect(figure(drawer, "mood")).not_to_contain_text("corrected")
    assert store.rollups.totals(["Acme", "*"])[:, 1].tolist() == [1, 0]


def test_labels_are_checked_with_one_key_each(page, visit, store):
    visit("topic")
    figure(page, "net").get_by_role("link", name="Check labels").click()
    card, keys = page.locator(".checking"), []
    expect(card).to_contain_text("How does this post feel toward Acme?")
    expect(card.locator(".label")).to_have_count(0)
    for key, checked in (("1", 1), ("2", 2), ("s", 2), ("3", 3)):
        keys.append(card.get_attribute("data-key"))
        expect(page.locator(f".st-key-negative-{keys[-1]}")).to_be_visible()
        page.keyboard.press(key)
        expect(card).not_to_have_attribute("data-key", keys[-1])
        expect(figure(page, "checked")).to_have_text(str(checked))
    page.keyboard.press("u")
    expect(card).to_have_attribute("data-key", keys[-1])
    expect(figure(page, "checked")).to_have_text("2")
    (checks,) = store.checks.by_sample().values()
    assert {one.key.hex(): one.answer for one in checks if one.answer} == dict(
        zip(keys, ["negative", "neutral", "skip"], strict=False)
    )

    page.get_by_role("link", name="See the topic").click()
    expect(figure(page, "net")).to_contain_text("2 checked")
    expect(figure(page, "net")).not_to_contain_text("+70")
