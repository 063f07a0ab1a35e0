"""Plain lists of what a workspace holds: topics, notes and hashtags."""

import math
from collections.abc import Iterator
from datetime import datetime

from msgspec import Struct
from msgspec.structs import asdict

from ..core.settings.topics import Topic
from ..store.redis.incidents import Incidents
from ..store.redis.notes import Notes
from .scope import Scope

HASHTAGS = 24


class TopicRow(Topic, frozen=True, kw_only=True):
    origin: str
    muted_until: datetime | None


class NoteRow(Struct):
    id: str
    topic: str
    time: datetime
    text: str


class HashtagRow(Struct):
    hashtag: str
    posts: int


def topic_rows(scope: Scope) -> Iterator[list[TopicRow]]:
    """The tracked topics, with their queries and alert settings."""
    mutes = {name: scope.local(int(end)) for name, end in Incidents(scope.store).mutes().items()}
    yield [
        TopicRow(**asdict(one.topic), origin=one.origin, muted_until=mutes.get(name))
        for name, one in scope.topics.items()
    ]


def note_rows(scope: Scope) -> Iterator[list[NoteRow]]:
    """The analysts' notes on each topic's time axis."""
    period = (-math.inf, math.inf) if scope.range == "all" else scope.period
    for topic in scope.topic_names:
        notes = Notes(scope.store).between(topic, *period)
        yield [NoteRow(note.id, topic, scope.local(note.time), note.text) for note in notes]


def hashtag_rows(scope: Scope) -> Iterator[list[HashtagRow]]:
    """The busiest hashtags. Over 100,000 posts, the counts are estimated from a sample."""
    found = scope.store.posts.hashtags(scope.selection(), scope.query.limit or HASHTAGS)
    yield [HashtagRow(*pair) for pair in found]
