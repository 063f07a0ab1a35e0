"""A dashboard, and a browser to look at it."""

import os
import shutil

import pytest

from moodvane.core.config import Config
from moodvane.core.settings.dashboard import DashboardSettings
from moodvane.dashboard.server import serve

PATIENCE = 60_000  # milliseconds


@pytest.fixture(scope="module")
def tabs(redis_url):
    """One server and one browser, which the tests of a module share."""
    from playwright.sync_api import Error, expect, sync_playwright

    expect.set_options(timeout=PATIENCE)
    # With no path, Playwright takes the Chromium that `playwright install chromium` fetches.
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    config = Config(dashboard=DashboardSettings(port=0))
    with serve(config, redis_url, "") as server, sync_playwright() as playwright:
        try:
            browser = playwright.chromium.launch(
                executable_path=path, args=["--disable-background-networking"]
            )
        except Error as error:
            absent = pytest.fail if os.environ.get("CI") else pytest.skip
            absent(f"no browser: apt install chromium ({error.message.splitlines()[0]})")
        context = browser.new_context(
            base_url=server.url,
            locale="en-GB",
            timezone_id="Asia/Shanghai",
            viewport={"width": 1366, "height": 768},
        )
        context.set_default_timeout(PATIENCE)
        yield context


@pytest.fixture
def page(tabs):
    with tabs.new_page() as page:
        yield page
