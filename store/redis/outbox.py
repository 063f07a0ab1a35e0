"""Messages that wait to be sent. They name an incident, and hold none of its text."""

from collections.abc import Sequence

import msgspec
from redis.lock import Lock

from ...core.incident import AlertDelivery
from .transaction import Transaction
from .workspace import Workspace

LEASE_SECONDS = 10

_EVENTS = ("opened", "escalated", "resolved")


class Outbox:
    def __init__(self, space: Workspace) -> None:
        self._redis, self._key = space.redis, space.key

    def add(self, transaction: Transaction, deliveries: Sequence[AlertDelivery]) -> None:
        transaction.put("outbox", {_field(one): msgspec.json.encode(one) for one in deliveries})

    def waiting(self) -> list[AlertDelivery]:
        """In the order in which they are to go. Those that have failed have an error."""
        stored = self._redis.hvals(self._key("outbox"))
        deliveries = [msgspec.json.decode(one, type=AlertDelivery) for one in stored]
        return sorted(deliveries, key=lambda one: (one.queued, _EVENTS.index(one.event), one.id))

    def update(self, delivery: AlertDelivery) -> None:
        self._redis.hset(self._key("outbox"), _field(delivery), msgspec.json.encode(delivery))

    def remove(self, delivery: AlertDelivery) -> None:
        self._redis.hdel(self._key("outbox"), _field(delivery))

    def lease(self) -> Lock:
        """Only its holder sends. It lapses by itself if the holder dies."""
        return Lock(self._redis, self._key("outbox:lease"), LEASE_SECONDS, blocking=False)


def _field(delivery: AlertDelivery) -> str:
    return f"{delivery.id}\0{delivery.channel}"
