"""Posts, authors and topics that hold markup stay text, on every page and in the report."""

from datetime import UTC, datetime, timedelta
from urllib.parse import urlencode

from playwright.sync_api import expect
from redis_server import fill

from moodvane.alerts.alerter import Alerter
from moodvane.core.config import Config
from moodvane.core.post import Original, Post, id_key
from moodvane.core.settings.topics import Topic
from moodvane.core.source_status import SourceStatus
from moodvane.ingest.batch import Rejected
from moodvane.store.redis.notes import Notes

START = datetime(2026, 3, 2, tzinfo=UTC)
# The addresses are the dashboard's own, so nothing could leave the machine even on a failure.
IMAGE, TAG = "![a](/bait)", "<img src=/bait class=bait>"
SHORT = f'{IMAGE}">{TAG}$x^2$'
MARKUP = f"{SHORT} <script>fetch('/bait')</script> [b](/bait) **c** </style> {{{{7*7}}}} =1+1"
RENDERED = ".bait, [src*=bait], [href='/bait'], [href^=javascript], .katex, .mv :is(script, strong)"


def hostile(store):
    fields = {"author": SHORT, "author_name": SHORT, "platform": SHORT, "conversation_id": SHORT}
    fields |= {"original": Original(MARKUP), "url": "javascript:fetch('/bait')"}
    posts = [
        Post(f"{MARKUP} awful #差{TAG}#", f"{i}", START + timedelta(seconds=20 * i), **fields)
        for i in range(40)
    ]
    topics = [Topic(SHORT, f'awful OR "{TAG}"', alert_words=("awful",)), Topic(IMAGE, "awful")]
    fill(store, posts, topics)
    store.start("replay", SHORT)
    Alerter(store, Config()).finish()
    Notes(store).add(SHORT, START.timestamp() + 90, MARKUP)
    store.save_source(SourceStatus(SHORT, state="failed", detail=MARKUP))
    store.health.add_rejects([Rejected(SHORT, SHORT, MARKUP)])


def test_markup_stays_text(page, store):
    hostile(store)
    requests, violations = [], []
    page.on("request", lambda request: requests.append(request.url))
    # What the content security policy blocks makes no request, so count that too.
    page.on("console", lambda said: "Content Security" in said.text and violations.append(said))

    def check(*selectors):
        for selector in selectors:
            expect(page.locator(selector).first).to_contain_text(IMAGE)
        expect(page.locator(RENDERED)).to_have_count(0)

    def menu(name, *selectors):
        page.get_by_role("link", name=name, exact=True).click()
        check(*selectors)

    def opened(button, *selectors):
        page.get_by_role("button", name=button).click()
        check(*selectors)
        page.keyboard.press("Escape")

    view = {"workspace": store.name, "topic": SHORT, "platform": SHORT}
    page.goto(f"/topic?{urlencode(view | {'post': id_key(SHORT, '9').hex()})}")
    check(".opened", ".thread", ".authors", ".threads", ".events", ".freshness")
    expect(page.locator(".opened .text").first).to_contain_text(MARKUP)
    page.keyboard.press("Escape")
    opened("Notes", "[data-testid=stText]")
    page.get_by_role("combobox", name="Topic").click()
    check("[role=option]:nth-child(2), [role=listbox]")
    page.keyboard.press("Escape")
    page.get_by_role("button", name="Export").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="HTML").click()
    page.keyboard.press("Escape")

    menu("Overview", ".ranking", ".alarms")
    menu("Compare", "figcaption", "[data-testid=stMultiSelect]")
    menu("Check labels", ".checking h2", ".checking .text")
    menu("Incidents", ".incident-card .title", ".incident-card .quoted")
    menu("Manage topics", ".listing", ".st-key-card_editor .post")
    menu("Health", ".sources", ".latest_rejects")
    menu("Search", "[data-testid=stMain] .card:has([data-figure=found]) .post")
    page.get_by_label("Query", exact=True).fill(f"{IMAGE} (")
    page.keyboard.press("Enter")
    check(".notice pre")

    home = page.url.partition("/search")[0]
    page.goto("about:blank")
    page.set_content(download.value.path().read_text("utf-8"))
    check("h1", ".post", ".events", ".authors")
    assert len(requests) > 10
    assert [url for url in requests if home not in url or url.endswith("/bait")] == []
    assert violations == []
