"""Runs the live sources against a mock, on a clock that jumps ahead instead of waiting."""

import threading
import time
from contextlib import contextmanager

import msgspec
import pytest
from live_services import TICK, TOKEN, Files

from moodvane.core.config import Config
from moodvane.core.post import post_key
from moodvane.core.settings.topics import Topic
from moodvane.core.source_status import SourceStatus
from moodvane.ingest.live import configured_sources, run_sources
from moodvane.ingest.live.source import Clock


class Timeline:
    """Starts at a UTC midnight a year ago, so that no jump dates a post in the future."""

    def __init__(self):
        self.offset = (time.time() // 86_400 - 365) * 86_400 - time.time()
        self.sleeps = []

    def now(self):
        return time.time() + self.offset

    def skip(self, seconds):
        self.offset += seconds


class JumpingClock(Clock):
    def __init__(self, timeline):
        super().__init__()
        self.timeline, self.now = timeline, timeline.now

    def sleep(self, seconds):
        super().sleep(TICK)
        self.timeline.sleeps.append(seconds)
        self.timeline.skip(seconds)


class Killed(BaseException):
    """Stands for the death of the process."""


class Rig:
    """The sink and the journal of a run, which outlive it."""

    def __init__(self, service):
        self.service, self.timeline = service, service.clock
        self.topics = [Topic("tea", "tea")]
        self.posts, self.rejected, self.saved = [], [], {}
        self.parts, self.bytes_saved = {}, 0
        self.error, self.silence_seconds = None, 30

    def sink(self, batch):
        self.posts += batch.posts
        self.rejected += batch.rejected

    def sources(self):
        return [msgspec.json.decode(saved, type=SourceStatus) for saved in self.saved.values()]

    def save_source(self, status):
        self.saved[status.name] = msgspec.json.encode(status)
        self.bytes_saved += len(self.saved[status.name])

    def cursor_parts(self, name):
        return {key: part for key, part in self.parts.get(name, {}).items() if part}

    def save_cursor_parts(self, name, changed):
        self.parts.setdefault(name, {}).update(changed)
        self.bytes_saved += len(str(changed))

    @property
    def status(self):
        return (self.sources() or [SourceStatus("none yet")])[-1]

    @property
    def texts(self):
        """One for each identity, as the store would count them."""
        return sorted({post_key(post): post.text for post in list(self.posts)}.values())

    def toml(self, settings=""):
        if isinstance(self.service, Files):
            return f"{self.service.table}\n{settings}"
        address = f"url = '{self.service.url}'\nsilence_seconds = {self.silence_seconds}"
        return f"{self.service.table}\n{address}\n{settings}"

    @contextmanager
    def running(self, settings="", sink=None, wait=True):
        config = msgspec.toml.decode(self.toml(settings), type=Config)
        sources = configured_sources(config.sources, lambda: self.topics)
        stop, began, self.error = threading.Event(), self.timeline.now(), None

        def run():
            try:
                run_sources(sources, sink or self.sink, self, stop, JumpingClock(self.timeline))
            except BaseException as error:
                self.error = error

        thread = threading.Thread(target=run)
        thread.start()
        try:
            if wait:
                self.until(lambda: self.error or self.status.heard_at > began)
            yield
        finally:
            stop.set()
            thread.join()
            for reader in threading.enumerate():
                if reader.name in [source.name for source in sources]:
                    reader.join()

    def until(self, condition):
        deadline = time.monotonic() + 30
        while not condition():
            assert time.monotonic() < deadline, (self.error, self.sources(), len(self.posts))
            time.sleep(TICK)

    def receives(self, texts):
        self.until(lambda: set(self.texts) >= set(texts))
        assert self.texts == sorted(texts)


@pytest.fixture
def rig(service_type, tmp_path, monkeypatch):
    for variable in "X_BEARER_TOKEN", "WEIBO_ACCESS_TOKEN":
        monkeypatch.setenv(variable, TOKEN)
    monkeypatch.setenv("no_proxy", "*")
    (tmp_path / "crawl").mkdir()
    service = service_type(Timeline(), tmp_path / "crawl")
    yield Rig(service)
    service.close()
