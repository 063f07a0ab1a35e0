"""Runs each source on a thread of its own, and hands what they read to one sink."""

import logging
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from queue import Empty, Full, Queue
from typing import NamedTuple, Protocol

import msgspec

from ...core import metrics
from ...core.errors import MoodvaneError
from ...core.logs import redact
from ...core.source_status import SourceState, SourceStatus
from ..batch import Batch
from .source import Clock, Interrupted, Source, SourceFailed, Stopped, Trouble, Update

log = logging.getLogger(__name__)

BATCH_ROWS = 2000
LINGER_SECONDS = 0.1
# A slow sink holds the sources back, rather than filling memory.
WAITING_REPORTS = 64
MAX_GAPS = 1000
# A connection that lasted this long was sound, so waits start from the shortest again.
STEADY_SECONDS = 30


class Journal(Protocol):
    """Keeps the sources' cursors and status between runs."""

    def sources(self) -> list[SourceStatus]: ...

    def save_source(self, status: SourceStatus) -> None: ...

    def cursor_parts(self, name: str) -> dict[str, str]: ...

    def save_cursor_parts(self, name: str, changed: dict[str, str]) -> None: ...


class _Report(NamedTuple):
    name: str
    state: SourceState
    time: float
    update: Update
    detail: str = ""


def run_sources(
    sources: Sequence[Source],
    sink: Callable[[Batch], object],
    journal: Journal,
    stop: threading.Event,
    clock: Clock | None = None,
) -> None:
    """Feeds the sources to the sink, until `stop` is set or every source has failed.

    The sink is called on this thread, and must return only once its batch is safe.
    """
    clock = clock or Clock()
    saved = {status.name: status for status in journal.sources()}
    statuses: dict[str, SourceStatus] = {}
    reports = Queue[_Report](WAITING_REPORTS)
    try:
        for source in sources:
            status = saved.get(source.name) or SourceStatus(source.name, source.platform)
            status.state, status.detail = "connecting", ""
            journal.save_source(statuses.setdefault(source.name, status))
            arguments = source, status.cursor, journal.cursor_parts(source.name), clock, reports
            threading.Thread(target=_follow, args=arguments, name=source.name, daemon=True).start()

        while not stop.is_set():
            batch, taken = _take(reports)
            if batch.read:
                sink(batch)
            # Only now do the cursors move. A crash before this line repeats posts, and loses none.
            parts: dict[str, dict[str, str]] = {}
            for report in taken:
                _note(statuses[report.name], report)
                parts.setdefault(report.name, {}).update(report.update.cursor_parts)
            for name, changed in parts.items():
                if changed:
                    journal.save_cursor_parts(name, changed)
                journal.save_source(statuses[name])
            metrics.alive("ingest")
            if statuses and all(status.state == "failed" for status in statuses.values()):
                raise MoodvaneError("\n".join(f"{s.name}: {s.detail}" for s in statuses.values()))
    finally:
        clock.stopped.set()
    for status in statuses.values():
        if status.state != "failed":
            status.state, status.detail = "stopped", ""
            journal.save_source(status)


def retry_delay(trouble: Trouble, failures: int) -> float:
    """The wait after this many earlier failures in a row: X's schedule, which suits the rest."""
    if trouble == "server":
        return float(min(5 * 2**failures, 320))
    if trouble == "rate limit":
        return float(min(60 * 2**failures, 960))
    return min(0.25 * failures, 16)


def _follow(
    source: Source, cursor: str, parts: dict[str, str], clock: Clock, reports: Queue[_Report]
) -> None:
    """Reads one source for ever, connecting again whenever it is interrupted."""

    def report(state: SourceState, update: Update, detail: str = "") -> None:
        while not clock.stopped.is_set():
            with suppress(Full):
                message = _Report(source.name, state, clock.now(), update, detail)
                return reports.put(message, timeout=0.2)
        raise Stopped

    failures: dict[Trouble, int] = {}
    with suppress(Stopped):
        while True:
            began = clock.now()
            try:
                start = msgspec.json.encode(parts).decode() if parts else cursor
                for update in source.read(start, clock):
                    report("live", update)
                    cursor = cursor if update.cursor is None else update.cursor
                    _apply(update.cursor_parts, parts)
                    if clock.now() - began >= STEADY_SECONDS:
                        failures.clear()
                ended = Interrupted("network", "the connection was closed")
            except Stopped:
                return None
            except SourceFailed as error:
                reason = redact(str(error))
                log.error("source failed", extra={"source": source.name, "reason": reason})
                return report("failed", Update(), reason)
            except Interrupted as error:
                ended = error
            except Exception as error:
                # Such as Redis being away when the topics are read. It must not end the source.
                log.debug("unexpected error", exc_info=True)
                ended = Interrupted("server", f"{type(error).__name__}: {error}")

            count = failures.get(ended.trouble, 0)
            failures[ended.trouble] = count + 1
            wait = max(ended.wait, retry_delay(ended.trouble, count))
            metrics.SOURCE_ERRORS.labels(source.name).inc()
            reason = redact(str(ended))
            about = {"source": source.name, "reason": reason, "retry_seconds": round(wait, 2)}
            log.warning("source interrupted", extra=about)
            state: SourceState = "paused" if ended.trouble == "paused" else "retrying"
            report(state, Update(), reason)
            clock.sleep(wait)


def _apply(changed: dict[str, str], parts: dict[str, str]) -> None:
    for name, value in changed.items():
        if value:
            parts[name] = value
        else:
            parts.pop(name, None)


def _take(reports: Queue[_Report]) -> tuple[Batch, list[_Report]]:
    """Joins whatever arrives within a moment into one batch: a commit costs more than a post."""
    batch, taken = Batch(), []
    deadline = time.monotonic() + LINGER_SECONDS
    with suppress(Empty):
        while batch.read < BATCH_ROWS and (left := deadline - time.monotonic()) > 0:
            taken.append(reports.get(timeout=left))
            part = taken[-1].update.batch
            batch.posts += part.posts
            batch.rejected += part.rejected
            batch.ignored += part.ignored
    return batch, taken


def _note(status: SourceStatus, report: _Report) -> None:
    update = report.update
    status.state, status.detail = report.state, report.detail
    if report.state == "live":
        status.heard_at = report.time
    if posts := sum(post.action != "delete" for post in update.batch.posts):
        status.post_at = report.time
        status.posts += posts
    if update.cursor is not None:
        status.cursor = update.cursor
    if update.gap:
        log.warning("posts may be missing", extra={"source": status.name, "why": update.gap.reason})
        status.gaps = [*status.gaps, update.gap][-MAX_GAPS:]
