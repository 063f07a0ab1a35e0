"""The workspace's topics, and the series that count them.

A series belongs to a query, not to a name: renaming a topic keeps its past, and a query that comes
back finds its old rollups. The whole set is one value with a version, which every commit checks.
"""

import math
from collections.abc import Callable, Sequence
from os import urandom
from typing import Literal

import msgspec
from msgspec import Struct, field

from ...core.errors import MoodvaneError
from ...core.settings.topics import Measure, Topic
from ...core.topics import check_topics, has_words
from .transaction import Transaction, retry_conflicts
from .workspace import Workspace

# The query, and the name, of series 0.
ALL_POSTS = "*"

Origin = Literal["file", "dashboard", "edited"]
Span = tuple[float, float]


class SeriesRule(Struct):
    query: str
    replies: bool
    active: bool = True
    # Whether the stored posts from before it was active have been counted.
    filled: bool = True
    untracked: list[Span] = []


class TrackedTopic(Struct):
    topic: Topic
    origin: Origin
    series: int
    untracked: list[Span]

    @property
    def name(self) -> str:
        return self.topic.name

    def measure(self, asked: Measure | None = None) -> Measure:
        """The measure asked for, or else its own. A query with no words has only mood."""
        return (asked or self.topic.sentiment) if has_words(self.topic.query) else "mood"


class TopicSet(Struct):
    version: bytes | None = None
    topics: dict[str, tuple[Topic, Origin]] = {}
    # The file's topics when it was last loaded, to tell which of them it has changed since.
    in_file: dict[str, Topic] = {}
    # A series' number is its place here.
    series: list[SeriesRule] = field(default_factory=lambda: [SeriesRule(ALL_POSTS, False)])

    def tracked(self) -> list[TrackedTopic]:
        numbers = {(rule.query, rule.replies): number for number, rule in enumerate(self.series)}
        return [
            TrackedTopic(topic, origin, number, self.series[number].untracked)
            for topic, origin in self.topics.values()
            for number in [numbers[topic.query, topic.replies]]
        ]

    def names(self) -> dict[int, list[str]]:
        """The topics that each series stands for."""
        names: dict[int, list[str]] = {}
        for tracked in self.tracked():
            names.setdefault(tracked.series, []).append(tracked.name)
        return names

    def expect(self, transaction: Transaction) -> None:
        transaction.expect("topics", {"version": self.version})


class TopicList:
    def __init__(self, space: Workspace) -> None:
        self._space, self._cached = space, TopicSet()

    def current(self) -> TopicSet:
        """The same object for as long as the set is unchanged."""
        if self._space.fetch("topics", ["version"]) != [self._cached.version]:
            self._cached = self._load()
        return self._cached

    def all(self) -> list[TrackedTopic]:
        return self.current().tracked()

    def named(self, names: Sequence[str]) -> list[TrackedTopic]:
        known = {tracked.name: tracked for tracked in self.all()}
        known[ALL_POSTS] = TrackedTopic(Topic(ALL_POSTS, ALL_POSTS), "file", 0, [])
        for name in names:
            if name not in known:
                choices = ", ".join(list(known)[:20])
                raise MoodvaneError(f"there is no topic {name!r}; choose from: {choices}")
        return [known[name] for name in names]

    def change(self, edit: Callable[[TopicSet], object]) -> None:
        def attempt() -> None:
            topics, transaction = self._load(), self._space.transaction()
            topics.expect(transaction)
            before = msgspec.msgpack.encode(topics)
            edit(topics)
            self._follow_topics(topics)
            if msgspec.msgpack.encode(topics) != before:
                topics.version = urandom(8)
                transaction.put(
                    "topics", {"version": topics.version, "set": msgspec.msgpack.encode(topics)}
                )
                transaction.commit()

        retry_conflicts(attempt)

    def _load(self) -> TopicSet:
        (stored,) = self._space.fetch("topics", ["set"])
        return msgspec.msgpack.decode(stored, type=TopicSet) if stored else TopicSet()

    def _follow_topics(self, topics: TopicSet) -> None:
        """Starts the series that topics now need, and stops the others."""
        stored = {rule.query for rule in topics.series}
        check_topics([topic for topic, _ in topics.topics.values()], stored)
        if ALL_POSTS in topics.topics and topics.topics[ALL_POSTS][0].query != ALL_POSTS:
            raise MoodvaneError(f"the name {ALL_POSTS!r} stands for all posts: choose another")
        wanted = dict.fromkeys((topic.query, topic.replies) for topic, _ in topics.topics.values())
        known = {(rule.query, rule.replies) for rule in topics.series}
        topics.series += [
            SeriesRule(*key, active=False, untracked=[(-math.inf, math.inf)])
            for key in wanted
            if key not in known
        ]
        newest = self._space.status().newest
        now = -math.inf if newest is None else newest
        for rule in topics.series[1:]:
            active = (rule.query, rule.replies) in wanted
            if active and not rule.active:
                rule.untracked, rule.filled = spans_until(rule.untracked, now), False
            elif rule.active and not active:
                rule.untracked.append((now, math.inf))
            rule.active = active


def spans_until(spans: Sequence[Span], time: float) -> list[Span]:
    return [(start, min(end, time)) for start, end in spans if start < time]
