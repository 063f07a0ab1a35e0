"""The dashboard while things change under it: a replay, an empty store, Redis going away."""

import re
import subprocess
import sys
from datetime import UTC, datetime, timedelta

import msgspec
from playwright.sync_api import expect
from redis_server import fill

from moodvane.core.config import Config
from moodvane.core.post import Post
from moodvane.core.settings.dashboard import PASSWORD_VARIABLE, DashboardSettings
from moodvane.dashboard.server import serve

START = datetime(2026, 3, 2, tzinfo=UTC)


def posts(count):
    return [
        Post(f"I love acme {i} #fresh", f"{i}", START + timedelta(seconds=i), f"u{i}")
        for i in range(count)
    ]


def test_numbers_move_during_a_replay_and_typing_is_left_alone(page, redis_url, store, tmp_path):
    archive = tmp_path / "posts.jsonl"
    archive.write_bytes(msgspec.json.Encoder().encode_lines(posts(6000)))
    page.goto(f"/topic?workspace={store.name}")
    expect(page.locator(".notice")).to_contain_text("No posts yet")

    command = [sys.executable, "-m", "moodvane.cli", "replay", archive, "--speed", "10"]
    where = ["--redis", redis_url, "--workspace", store.name]
    with subprocess.Popen([*command, *where], cwd=tmp_path) as replay:
        try:
            total = page.locator("[data-figure=posts]")
            expect(page.locator(".freshness")).to_contain_text("Running")
            page.get_by_role("button", name="Notes").click()
            note = page.get_by_label("Note", exact=True)
            note.fill("half a thou")
            seen = [total.inner_text()]
            for _ in range(2):
                expect(total).not_to_have_text(seen[-1])
                seen.append(total.inner_text())
            expect(note).to_have_value("half a thou")
            expect(note).to_be_focused()
        finally:
            replay.terminate()
    first, second, third = (int(text.replace(",", "")) for text in seen)
    assert 0 < first < second < third < 6000


def test_signing_in_and_redis_coming_back(page, store, tmp_path, monkeypatch):
    monkeypatch.setenv(PASSWORD_VARIABLE, "sesame")
    config = Config(dashboard=DashboardSettings(port=0))
    fill(store, posts(30))
    socket = tmp_path / "s"
    with serve(config, f"unix://{socket}", store.name) as server:
        page.goto(f"{server.url}/?zone=UTC")
        page.get_by_label("Password").fill("sesame")
        page.get_by_role("button").click()
        expect(page.locator(".notice")).to_contain_text("Redis is not answering")

        socket.symlink_to(store.url.removeprefix("unix://"))
        expect(page.locator(".freshness")).to_contain_text("Times in UTC")
        # With no topics, the overview has all posts and the busiest hashtags.
        expect(page.locator(".ranking tbody tr")).to_contain_text(["All posts"])
        page.get_by_role("link", name=re.compile("#fresh")).click()
        expect(page.locator("[data-figure=matches]")).to_contain_text("30 stored posts")
