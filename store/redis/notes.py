"""The analyst's own notes on a topic's time axis."""

import secrets

import msgspec

from ...core.errors import MoodvaneError
from ..store import Store

MAX_NOTE_LENGTH = 500


class Note(msgspec.Struct, frozen=True):
    id: str
    topic: str
    time: float
    text: str


class Notes:
    def __init__(self, store: Store) -> None:
        self.redis, self.key = store.redis, store.key("notes")

    def add(self, topic: str, time: float, text: str) -> Note:
        note = Note(secrets.token_hex(8), topic, time, text.strip())
        if not 0 < len(note.text) <= MAX_NOTE_LENGTH:
            raise MoodvaneError(f"a note needs 1 to {MAX_NOTE_LENGTH} characters")
        self.redis.hset(self.key, note.id, msgspec.json.encode(note))
        return note

    def remove(self, note_id: str) -> None:
        self.redis.hdel(self.key, note_id)

    def between(self, topic: str, start: float, end: float) -> list[Note]:
        """A topic's notes in [start, end), oldest first."""
        notes = (msgspec.json.decode(raw, type=Note) for raw in self.redis.hvals(self.key))
        found = [note for note in notes if note.topic == topic and start <= note.time < end]
        return sorted(found, key=lambda note: note.time)
