"""Replays archives into a workspace of their own, going on where an earlier run stopped."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path

from msgspec.structs import asdict

from ..analysis.query import WorkspaceQuery
from ..analysis.scope import Scope
from ..analysis.series_rows import Figures, overall_figures
from ..core.config import Config
from ..core.errors import MoodvaneError
from ..core.post import CLASSES
from ..ingest.archives import Archives
from ..ingest.inputs import expand
from ..ingest.options import ReadOptions
from ..ingest.rejects import RejectLog
from ..models.scorer import Scorer
from ..store.columns import SCORED_COLUMNS, scored_posts_of
from ..store.redis.incidents import Incidents
from ..store.redis.topics import ALL_POSTS
from ..store.redis.workspace import Counts
from ..store.retention import limits
from ..store.search import Selection
from ..store.store import Store
from ..worker.replay import Playback, identity, replay
from .carrying import carry_labels
from .files import check_suffix, post_writer
from .opening import load_scorer, open_store, workspace_folder

# Takes a sentence for the user, such as "Resuming after 4,000 rows."
Say = Callable[[str], object]


class ReplaySummary(Counts, kw_only=True):
    """What a replay did. A resumed replay gives the same as an uninterrupted one."""

    workspace: str
    # Posts by their likeliest label: of mood, and for a topic of its own measure.
    labels: dict[str, int]
    topics: dict[str, dict[str, int]]
    # Shares and net sentiment, for all posts (*) and each topic.
    figures: dict[str, Figures]
    incidents: int
    rejected_reasons: dict[str, int]
    rejected_file: str | None
    # Where the posts are, as a Delta Lake table. Null if they are only in Redis.
    table: str | None
    notes: list[str]


@dataclass
class Replay:
    """Archives, and a workspace that is ready for them."""

    config: Config
    archives: Archives
    scorer: Scorer
    store: Store
    rejects: RejectLog
    out: str | None
    fresh: bool

    def play(self, how: Playback) -> ReplaySummary:
        """Scores the archives, writes `out`, and returns what was done."""
        store = self.store
        # Opened first, so that a place that can't be written to is found before the work.
        with post_writer(self.out) if self.out else nullcontext() as write, self.rejects:

            def when_whole() -> None:
                if not self.fresh:
                    carry_labels(store)
                if write:
                    names = store.topics.current().names()
                    for table in store.posts.tables(Selection(), SCORED_COLUMNS):
                        write(scored_posts_of(table, names))

            how = replace(
                how, on_rejected=self.rejects.add, on_whole=when_whole, keep_all=bool(write)
            )
            replay(store, self.archives, self.scorer, self.config, how)
        return self._summary()

    def _summary(self) -> ReplaySummary:
        store, rejects = self.store, self.rejects
        names = [tracked.name for tracked in store.topics.all()]
        everything, *totals = store.rollups.totals([ALL_POSTS, *names]).tolist()
        return ReplaySummary(
            **asdict(store.status().counts),
            workspace=store.name,
            labels=dict(zip(CLASSES, everything, strict=True)),
            topics={
                name: {"posts": sum(row), **dict(zip(CLASSES, row, strict=True))}
                for name, row in zip(names, totals, strict=True)
            },
            figures=overall_figures(Scope(store, WorkspaceQuery())),
            incidents=Incidents(store).count(),
            rejected_reasons=dict(rejects.reasons),
            rejected_file=str(rejects.path) if rejects.reasons else None,
            table=folder.address if (folder := store.folder()) else None,
            notes=[*self.archives.notes(), *_notes(store)],
        )


@contextmanager
def open_replay(
    files: Sequence[str],
    config: Config,
    reading: ReadOptions,
    say: Say,
    out: str | None = None,
    fresh: bool = False,
) -> Iterator[Replay]:
    """Takes the workspace for these files, topics and models. `Replay.play` then does the work."""
    archives = Archives(files, reading)
    if out:
        _check_out(out, files)
    scorer = load_scorer(config)
    this = identity(archives, scorer, config)
    title = ", ".join("standard input" if file == "-" else Path(file).name for file in files)
    name = "-".join([*re.findall(r"\w+", title[:40])[:1], this[:8]])

    with open_store(config, name, pipeline=True) as store:
        rejects = RejectLog(workspace_folder(config, store.name) / "rejected.jsonl")
        status = store.status()
        # Posts that retention removed come back only with a new start.
        if (
            status.identity != this
            or fresh
            or (status.counts.expired and (out or _has_room(store)))
        ):
            _empty(store, fresh, say)
        elif status.counts.read and not status.finished:
            say(f"Resuming after {status.counts.read:,} rows.")
        rejects.path.unlink(missing_ok=True)
        store.start("replay", title[:200], this)
        store.redis.hset(store.key("status"), "archive", archives.fingerprint())
        try:
            yield Replay(config, archives, scorer, store, rejects, out, fresh)
        finally:
            # Or files that can't be read would leave an empty workspace as the default one.
            if not store.status().counts.accepted and not store.has_own_work():
                store.drop()


def _has_room(store: Store) -> bool:
    """Whether `max_posts` has been raised since the replay was cut down to it."""
    status = store.status()
    return limits(store, status)[1] > status.max_posts


def _notes(store: Store) -> Iterator[str]:
    status = store.status()
    if carried := status.carried_corrections:
        yield f"Corrections carried over from other replays of these files: {carried:,}."
    if expired := status.counts.expired:
        cure = "raise max_posts" if store.settings.max_posts else "set a table"
        yield (
            f"The oldest {expired:,} posts are counted, but are over the limit of "
            f"{status.max_posts:,} and can't be searched: {cure} under [store], and replay again."
        )
    if status.disk_is_low:
        yield f"The disk is nearly full: {(status.disk_free or 0) / 1e9:.1f} GB are free."


def _check_out(out: str, files: Sequence[str]) -> None:
    check_suffix(out)
    if Path(out).resolve() in {path.resolve() for path in expand(set(files) - {"-"})}:
        raise MoodvaneError(f"--out {out} is one of the files to read: choose another name")


def _empty(store: Store, fresh: bool, say: Say) -> None:
    """Empties the workspace, unless it holds what a replay would not bring back."""
    status = store.status()
    if status.counts.read and status.kind == "live":
        raise MoodvaneError(f"workspace {store.name!r} holds live data: choose another --workspace")
    if store.has_own_work() and not fresh:
        raise MoodvaneError(
            f"this replay must start afresh, and workspace {store.name!r} holds corrections, notes "
            "or topics from the dashboard: choose another --workspace, or drop them with --fresh"
        )
    if status.counts.read:
        say(f"Starting workspace {store.name!r} afresh.")
    store.drop()
