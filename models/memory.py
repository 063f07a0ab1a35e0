"""History for a stream that is only being scored, with no store behind it."""

from ..core.history import ENTRY, WINDOW
from .scores import Scores


class InMemoryHistory:
    def __init__(self) -> None:
        self._held: dict[bytes, bytes] = {}

    def recall(self, keys: list[bytes]) -> list[bytes | None]:
        return list(map(self._held.get, keys))

    def remember(self, scores: Scores) -> None:
        entries = scores.entries.view(f"V{ENTRY.itemsize}").tolist()
        self._held.update(zip(scores.keys, entries, strict=True))
        for key, more in scores.appends.items():
            self._held[key] = (self._held.get(key, b"") + more)[-WINDOW * ENTRY.itemsize :]
