"""Incidents, what people have said about them, and the alerter's memory."""

import math
import time
from collections.abc import Sequence

import msgspec

from ...core.incident import Incident
from .transaction import Transaction
from .workspace import Workspace

KEPT = 50_000

_decode = msgspec.json.Decoder(Incident).decode


class Incidents:
    """Only the alerter writes an incident, so acknowledgements are kept beside them."""

    def __init__(self, space: Workspace) -> None:
        self._space, self._redis, self._key = space, space.redis, space.key

    def between(
        self,
        start: float = -math.inf,
        end: float = math.inf,
        topic: str | None = None,
        only_open: bool = False,
    ) -> list[Incident]:
        """Those that overlap the span, newest first."""
        ids = self._redis.zrangebyscore(
            self._key("incidents:ends"), math.inf if only_open else start, math.inf
        )
        found = [one for one in self.get(ids) if one.opened <= end and topic in (None, one.topic)]
        return sorted(found, key=lambda one: (one.opened, one.topic), reverse=True)

    def get(self, ids: Sequence[bytes | str]) -> list[Incident]:
        stored = self._space.fetch("incidents", ids)
        acknowledged = self._space.fetch("incidents:acknowledged", ids)
        return [
            msgspec.structs.replace(_decode(incident), acknowledged=bool(mark))
            for incident, mark in zip(stored, acknowledged, strict=True)
            if incident
        ]

    def count(self, only_open: bool = False) -> int:
        least = math.inf if only_open else -math.inf
        return int(self._redis.zcount(self._key("incidents:ends"), least, math.inf))

    def acknowledge(self, incident_id: str) -> None:
        """No more is sent of this incident until it is resolved."""
        self._redis.hset(self._key("incidents:acknowledged"), incident_id, 1)

    def mute(self, topic: str, until: float) -> None:
        """Nothing is sent of the topic until this wall-clock time. Incidents are still recorded."""
        self._redis.hset(self._key("incidents:mutes"), topic, until)

    def unmute(self, topic: str) -> None:
        self._redis.hdel(self._key("incidents:mutes"), topic)

    def mutes(self) -> dict[str, float]:
        stored, now = self._redis.hgetall(self._key("incidents:mutes")), time.time()
        return {topic.decode(): float(end) for topic, end in stored.items() if float(end) > now}

    def save(self, transaction: Transaction, incidents: Sequence[Incident]) -> None:
        transaction.put("incidents", {one.id: msgspec.json.encode(one) for one in incidents})
        for one in incidents:
            end = math.inf if one.resolved is None else one.resolved
            transaction.call("ZADD", "incidents:ends", end, one.id)
        if incidents:
            for oldest in self._redis.zrange(self._key("incidents:ends"), 0, -KEPT - 1):
                transaction.call("ZREM", "incidents:ends", oldest)
                transaction.remove("incidents", [oldest])
                transaction.remove("incidents:acknowledged", [oldest])

    def memory_version(self) -> bytes | None:
        return self._space.fetch("alerter", ["version"])[0]

    def memory(self) -> tuple[bytes | None, bytes | None]:
        """The version of what the alerter last stored, and that itself."""
        version, memory = self._space.fetch("alerter", ["version", "memory"])
        return version, memory

    def save_memory(
        self, transaction: Transaction, old: bytes | None, new: bytes, memory: bytes
    ) -> None:
        """The transaction fails if another alerter has stored its memory since version `old`."""
        transaction.expect("alerter", {"version": old})
        transaction.put("alerter", {"version": new, "memory": memory})
