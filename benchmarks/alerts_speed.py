"""How long one live check of 1,000 busy topics takes, and a backtest of one NAB series."""

import resource
import subprocess
import sys
import tempfile
import time
from datetime import UTC, datetime
from itertools import product
from pathlib import Path
from random import Random
from string import ascii_lowercase

from benchmarks.peers import DATA
from moodvane.alerts.alerter import Alerter
from moodvane.core.config import Config
from moodvane.core.post import Post
from moodvane.core.settings.topics import Topic
from moodvane.models import load
from moodvane.store.embedded.server import embedded_server
from moodvane.store.store import Store, connect
from moodvane.worker.pipeline import Delivery, Pipeline
from moodvane.worker.topic_backfill import sync_topics

START, MINUTES, TOPICS_A_POST, POSTS_A_MINUTE = 1_767_225_600, 150, 20, 500
NAMES = ["q" + "".join(letters) for letters in product(ascii_lowercase[:10], repeat=3)]
MOODS = ["love it", "awful service", "out on Monday"]


def posts_of(minute, random):
    """Ten posts a topic, on average, so nearly every minute of every topic has to be judged."""
    when = datetime.fromtimestamp(START + 60 * minute, UTC)
    for number in range(POSTS_A_MINUTE):
        text = " ".join([random.choice(MOODS), *random.sample(NAMES, TOPICS_A_POST)])
        yield Post(text, f"{minute}-{number}", when, author=f"{minute}-{number}")


def check_seconds(store):
    """The alerter's CPU time and the server's, for each of the last five minutes' checks."""

    def spent():
        server = store.redis.info("cpu")
        return time.process_time() + server["used_cpu_user"] + server["used_cpu_sys"]

    store.start("live")
    sync_topics(store, [Topic(name, name) for name in NAMES])
    pipeline, alerter, random = Pipeline(store, load()), Alerter(store, Config()), Random(0)
    for minute in range(MINUTES):
        pipeline.process([Delivery("posts", list(posts_of(minute, random)))])
        pipeline.advance(START + 60 * minute)
        if minute >= MINUTES - 6:
            before = spent()
            alerter.check_live(START + 60 * minute + 30)
            if minute > MINUTES - 6:
                yield spent() - before


def backtest_seconds():
    file = DATA / "alerts" / "nab" / "realTweets" / "Twitter_volume_AAPL.csv"
    started = time.perf_counter()
    command = [sys.executable, "-m", "moodvane.cli", "backtest", file, "--json"]
    subprocess.run(command, check=True, capture_output=True)
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime, time.perf_counter() - started


def main():
    print(
        "backtest of a NAB series, whole command: {:.2f} s CPU, {:.2f} s".format(
            *backtest_seconds()
        )
    )
    with tempfile.TemporaryDirectory() as folder, embedded_server(Path(folder)) as url:
        seconds = sorted(check_seconds(Store(connect(url), "live", Config().store)))
    print(f"check of {len(NAMES):,} topics: median {seconds[2]:.2f} s CPU, most {seconds[-1]:.2f}")


if __name__ == "__main__":
    main()
