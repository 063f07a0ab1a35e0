"""Decodes records that arrive one by one, from Kafka or a live source."""

import json
from collections.abc import Sequence
from typing import Any

from ..core.post import Post
from .batch import Batch, Rejected
from .claims import Claims
from .json_reader import TOO_DEEP, JsonReader
from .limits import MAX_RECORD_BYTES, TOO_LONG
from .options import ReadOptions
from .reading import Findings, ReadState


class RecordDecoder:
    """Decodes each record alike whatever came before it, so that all workers agree."""

    def __init__(self, options: ReadOptions | None = None, need_time: bool = True) -> None:
        self._reading = ReadState(options or ReadOptions(), Findings(""), need_time)
        self._reader = JsonReader(self._reading)

    def decode(self, value: bytes | str | dict[str, Any] | list[Any], place: str = "") -> Batch:
        """Reads one record. Whatever can't be read is rejected, never raised."""
        try:
            value = value if isinstance(value, bytes | str) else json.dumps(value)
        except RecursionError:
            return Batch(rejected=[Rejected(place, TOO_DEEP, "")])
        data = value if isinstance(value, bytes) else value.encode(errors="replace")
        text = data[:MAX_RECORD_BYTES].decode("utf-8-sig", errors="replace")
        if len(data) > MAX_RECORD_BYTES:
            return Batch(rejected=[Rejected(place, TOO_LONG, text[:1000])])
        batch = Batch()
        self._reading.claims = Claims()
        rejected = self._reader.add(text, batch)
        batch.rejected = [Rejected(place, reason, raw) for reason, raw in rejected]
        return batch

    def own_posts(self, values: Sequence[bytes]) -> list[Post] | None:
        """The quick way: one post for each value, or None if any of them needs `decode`."""
        return self._reader.own_posts(values)
