"""Times the same questions in Python, over HTTP and through MCP, on all of weibo_reposts.

    python -m benchmarks.interfaces [--data-dir DIR]

The servers' handlers run in this process, so that its CPU time holds all but Redis's own. The
replay takes minutes. With --data-dir it is kept, and later runs start at once.
"""

import argparse
import tempfile
import time
from functools import partial
from pathlib import Path

from starlette.testclient import TestClient

import moodvane
from benchmarks.peers import DATA
from moodvane.api import mcp_server
from moodvane.api.http.app import http_api
from moodvane.api.opening import settings
from moodvane.api.service import Service

WORDS = ("中国", "日本", "政府", "孩子", "房价")
WEEK = {"topic": "中国", "start": "2012-09-10", "end": "2012-09-16"}
QUESTIONS = {
    "summary of 5 topics, all time": ("summary", {}),
    "series, a week by the hour": ("series", WEEK | {"step": "hour"}),
    "report, a week": ("report", WEEK),
    "the first 1,000 posts": ("posts", {"limit": 1000}),
    "search for a rare word, all time": ("search", {"query": "退款"}),
    "the top 1,000 authors, all time": ("authors", {"limit": 1000}),
}


def cpu_seconds(work, repeats=3):
    def once():
        start = time.process_time()
        work()
        return time.process_time() - start

    return min(once() for _ in range(repeats))


def all_pages(client, url):
    while url:
        answer = client.get(url)
        answer.json()
        url = answer.links.get("next", {}).get("url")


def measure(workspace, config):
    redis = workspace.store.redis
    client = TestClient(http_api(config, redis, workspace.name), "http://localhost/api/v1/")
    service = Service(config, redis, workspace.name, mcp_server.PAGE_SIZES)
    print(f"{workspace.health()['workspace']['accepted']:,} posts")
    print(f"{'CPU milliseconds':36}{'Python':>8}{'HTTP':>8}{'MCP':>8}")
    for title, (name, asked) in QUESTIONS.items():
        ways = (
            partial(getattr(workspace, name), **asked),
            partial(client.get, name, params=asked),
            partial(mcp_server.call, service, name, asked),
        )
        print(f"{title:36}" + "".join(f"{1000 * cpu_seconds(way):8.0f}" for way in ways))
    posts = workspace.summary(topic="中国").posts[0]
    ways = partial(workspace.posts, topic="中国"), partial(all_pages, client, "posts?topic=中国")
    times = "".join(f"{1000 * cpu_seconds(way, 1):8.0f}" for way in ways)
    print(f"{f'all {posts:,} posts of a topic':36}{times}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data-dir")
    with tempfile.TemporaryDirectory() as scratch:
        folder = parser.parse_args().data_dir or scratch
        if not any(Path(folder).glob("workspaces/*")):
            archive, topics = DATA / "streams" / "weibo_reposts.jsonl.xz", {w: w for w in WORDS}
            moodvane.replay(archive, topics=topics, data_dir=folder).close()
        with moodvane.open(data_dir=folder) as workspace:
            measure(workspace, settings(data_dir=folder))
