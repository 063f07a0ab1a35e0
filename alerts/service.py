"""The alerter as a running service: one loop checks, and another delivers."""

import logging
import os
import socket
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from threading import Event

from redis import RedisError

from ..core import metrics
from ..core.config import Config
from ..core.errors import MoodvaneError
from ..store.redis.connection import explain
from ..store.redis.incidents import Incidents
from ..store.store import Store
from .alerter import Alerter
from .delivery import Courier

log = logging.getLogger(__name__)

CHECK_SECONDS, SEND_SECONDS, RETRY_SECONDS = 2.0, 0.5, 3.0
# With very many topics, checks are spaced so as to take no more than this part of a core.
BUSIEST = 0.2


def run_alerter(store: Store, config: Config, stop: Event, notify: bool = True) -> None:
    """Checks and delivers until `stop` is set. If either loop fails, it sets it and raises."""
    alerter = Alerter(store, config, notify)
    routed = {name for channel in config.alerts.channels for name in channel.topics}
    for name in sorted(routed - {topic.name for topic in config.topics}):
        log.warning("a channel names a topic that moodvane.toml lacks", extra={"topic": name})

    def check() -> float:
        started = time.thread_time()
        alerter.check_live(time.time())
        metrics.OPEN_INCIDENTS.set(Incidents(store).count(only_open=True))
        store.health.report("alerter", f"{socket.gethostname()}:{os.getpid()}")
        metrics.alive("alerter")
        return min(max(CHECK_SECONDS, (time.thread_time() - started) / BUSIEST), 15)

    def deliver() -> None:
        try:
            with closing(Courier(store, config)) as courier:
                _repeat(lambda: 0 if courier.turn() else SEND_SECONDS, stop)
        finally:
            stop.set()

    with ThreadPoolExecutor(1, "delivery") as thread:
        delivering = thread.submit(deliver) if notify and config.alerts.channels else None
        try:
            _repeat(check, stop)
        finally:
            stop.set()
        if delivering:
            delivering.result()


def _repeat(turn: Callable[[], float], stop: Event) -> None:
    """Calls `turn` until `stop` is set. Each call says how long to wait for the next."""
    pause = 0.0
    while not stop.wait(pause):
        try:
            pause = turn()
        except RedisError as error:
            log.warning("waiting for Redis", extra={"reason": explain(error)})
            pause = RETRY_SECONDS
        except MoodvaneError as error:  # as when a topic is removed in the middle of a check
            log.warning("trying again", extra={"reason": str(error)})
            pause = RETRY_SECONDS
