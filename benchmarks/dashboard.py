"""Times the dashboard in Chromium, on all of weibo_reposts with 50 topics.

    python -m benchmarks.dashboard [--data-dir DIR]

The replay takes minutes. With --data-dir it is kept, and later runs start at once. Linux only,
since the server's CPU time is read from /proc.
"""

import argparse
import os
import shutil
import statistics
import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

from benchmarks.peers import DATA
from moodvane.cli.main import main as moodvane
from moodvane.core.config import Config
from moodvane.core.settings.dashboard import DashboardSettings
from moodvane.dashboard.server import serve
from moodvane.store.embedded.server import embedded_server
from moodvane.store.store import Store, connect

WORDS = (
    "中国 日本 美国 北京 上海 政府 警察 官员 腐败 法律 孩子 学校 老师 医院 食品 地震 爱国 "
    "真相 谣言 记者 媒体 微博 手机 电影 音乐 明星 足球 奥运 房价 工资 汽车 地铁 旅游 美食 "
    "健康 爱情 朋友 妈妈 生日 加油 祈福 感动 可怕 恶心 支持 喜欢 哈哈 可爱 转发 关注 "
)
# A topic's page is timed for all posts, a busy topic and a rare one.
PAGES = {
    "overview, 50 topics": ("", ".ranking"),
    "overview, one week": ("?from=2012-09-10&to=2012-09-16", ".ranking"),
    "topic, all posts": ("topic?topic=*", ".why.steady"),
    "topic, busy": ("topic?topic=中国", ".why.steady"),
    "topic, rare": ("topic?topic=房价", ".why.steady"),
    "topic, one week": ("topic?topic=中国&from=2012-09-10&to=2012-09-16", ".why.steady"),
    "search, a rare word": ("search?query=退款", "[data-figure=found]"),
    "search, a common word": ("search?query=的", "[data-figure=found]"),
    "search, AND, OR, NOT": ("search?query=(中国 OR 日本) 政府 -美国", "[data-figure=found]"),
    "search, NOT alone": ("search?query=-的", "[data-figure=found]"),
}
REPEATS = 3

# Follows a link as the page's own links do, and resolves once the result has been painted.
FOLLOW = """([address, selector]) => new Promise((resolve, reject) => {
    setTimeout(reject, 60_000, `${address} did not render`);
    const link = Object.assign(document.createElement("a"), { href: address });
    link.dataset.go = "";
    const start = performance.now();
    document.querySelector(".mv").appendChild(link).click();
    const look = () => document.querySelector(selector)
        ? requestAnimationFrame(() => resolve((performance.now() - start) / 1000))
        : setTimeout(look, 10);
    look();
})"""


def replay(store, folder):
    if not store.status().finished:
        topics = [f"--topic={word}={word}" for word in WORDS.split()]
        archive = str(DATA / "streams" / "weibo_reposts.jsonl.xz")
        where = ["--data-dir", folder, "--workspace", store.name]
        assert moodvane(["replay", archive, *topics, *where]) == 0


def server_seconds(server, store):
    ticks = Path(f"/proc/{server.process.pid}/stat").read_text().split()[13:15]
    redis = store.redis.info("cpu")
    own = sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")
    return own + redis["used_cpu_user"] + redis["used_cpu_sys"]


def measure(page, server, store):
    print(f"{store.status().counts.accepted:,} posts; medians of {REPEATS}, in seconds")
    print(f"{'':24}{'first time':>12}{'click to paint':>16}{'server CPU':>12}")
    page.goto(f"{server.url}/health")
    page.wait_for_selector(".sources")
    time.sleep(4)  # a click is lost while the first page is still loading
    for name, (address, selector) in PAGES.items():
        address = address if address[:1].isalpha() else f"overview{address}"
        walls, cpus = [], []
        for _ in range(REPEATS):
            time.sleep(0.5)
            before = server_seconds(server, store)
            walls.append(page.evaluate(FOLLOW, [address, selector]))
            cpus.append(server_seconds(server, store) - before)
            page.evaluate(FOLLOW, ["health", ".sources"])
            page.wait_for_selector(selector, state="detached")
        wall, cpu = statistics.median(walls), statistics.median(cpus)
        print(f"{name:24}{walls[0]:12.2f}{wall:16.2f}{cpu:12.2f}", flush=True)


def main(folder):
    config = Config(dashboard=DashboardSettings(port=0, timezone="Asia/Shanghai"))
    with embedded_server(Path(folder)) as url:
        store = Store(connect(url), "benchmark", config.store)
        replay(store, folder)
        with serve(config, url, store.name) as server, sync_playwright() as playwright:
            browser = playwright.chromium.launch(
                executable_path=shutil.which("chromium"), args=["--disable-background-networking"]
            )
            measure(browser.new_page(viewport={"width": 1366, "height": 768}), server, store)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data-dir")
    with tempfile.TemporaryDirectory() as scratch:
        main(parser.parse_args().data_dir or scratch)
