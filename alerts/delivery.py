"""Empties the outbox. A message leaves it only once its channel has taken it."""

import logging
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress

from msgspec.structs import replace
from redis import RedisError
from redis.exceptions import LockError

from ..analysis.evidence import evidence_for
from ..core import metrics
from ..core.config import Config
from ..core.durations import DAY
from ..core.incident import AlertDelivery, Evidence
from ..store.redis.incidents import Incidents
from ..store.redis.outbox import Outbox
from ..store.store import Store
from .channels import Channel, SendError, check_channels
from .message import compose

log = logging.getLogger(__name__)

LONGEST_WAIT = 60
GIVE_UP_SECONDS = 7 * DAY


class Courier:
    """Sends waiting messages: one at a time on each channel, so none holds up another."""

    def __init__(
        self, store: Store, config: Config, clock: Callable[[], float] = time.time
    ) -> None:
        self._store, self._dashboard, self._clock = store, config.dashboard, clock
        self._outbox = Outbox(store)
        self._lease = self._outbox.lease()
        self._channels = {channel.name: channel for channel in check_channels(config.alerts)}
        self._threads = ThreadPoolExecutor(max(1, len(self._channels)), "courier")
        self._under_way: dict[str, tuple[AlertDelivery, Future[SendError | None]]] = {}
        self._free_at = dict.fromkeys(self._channels, 0.0)

    def turn(self, patience: float = 1.0) -> bool:
        """Starts what is due, and records what ends in time. False if there was nothing to do."""
        if not self._hold_lease():
            return self._record()
        waiting = self._outbox.waiting()
        metrics.OUTBOX.set(len(waiting))
        for delivery in self._due(waiting):
            sending = self._threads.submit(self._send, self._channels[delivery.channel], delivery)
            self._under_way[delivery.channel] = delivery, sending
        wait([sending for _, sending in self._under_way.values()], patience, "FIRST_COMPLETED")
        return self._record() or bool(self._under_way)

    def close(self) -> None:
        """Waits for what is under way, so that a clean stop repeats nothing."""
        self._threads.shutdown()
        with suppress(RedisError):
            self._record()
            self._lease.release()

    def _hold_lease(self) -> bool:
        try:
            return bool(self._lease.reacquire())
        except LockError:
            return bool(self._lease.acquire())

    def _due(self, waiting: list[AlertDelivery]) -> Iterator[AlertDelivery]:
        now, behind = self._clock(), set()
        for delivery in waiting:
            name = delivery.channel
            if name in self._under_way:
                continue
            if now - delivery.queued > GIVE_UP_SECONDS and (
                delivery.tries or name not in self._channels
            ):
                log.error("gave up on a message", extra={"channel": name, "id": delivery.id})
                self._outbox.remove(delivery)
            elif name in self._channels and (name, delivery.incident) not in behind:
                # An incident's messages keep their order, but other incidents may pass them.
                behind.add((name, delivery.incident))
                if now >= max(delivery.retry_at, self._free_at[name]):
                    yield delivery

    def _send(self, channel: Channel, delivery: AlertDelivery) -> SendError | None:
        store = self._store
        try:
            for incident in Incidents(store).get([delivery.incident]):
                evidence = (
                    Evidence() if delivery.event == "resolved" else evidence_for(store, incident)
                )
                parts = delivery, incident, evidence, channel.language, self._dashboard, store.name
                channel.send(compose(*parts))
        except SendError as error:
            return error
        except Exception as error:  # whatever it was, the message must stay and be seen to fail
            log.exception("could not send a message")
            return SendError(f"{type(error).__name__}: {error}")
        return None

    def _record(self) -> bool:
        ended = {name: pair for name, pair in self._under_way.items() if pair[1].done()}
        for name, (delivery, sending) in ended.items():
            now, pause = self._clock(), self._channels[name].spacing
            if error := sending.result():
                pause = max(pause, error.pause)
                retry_at = now + max(pause, min(2**delivery.tries, LONGEST_WAIT))
                failed = replace(delivery, tries=delivery.tries + 1, error=str(error))
                self._outbox.update(replace(failed, retry_at=retry_at))
                log.warning("delivery failed", extra={"channel": name, "reason": str(error)})
            else:
                self._outbox.remove(delivery)
            # Only now: if Redis is away, the next turn records it, and doesn't send it again.
            del self._under_way[name]
            self._free_at[name] = now + pause
            metrics.DELIVERIES.labels(name, "failed" if error else "sent").inc()
        return bool(ended)
