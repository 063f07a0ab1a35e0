"""Which workspaces there are, and whether all is working in one of them."""

import math
from collections.abc import Iterator
from datetime import datetime

from msgspec import Struct
from msgspec.structs import asdict, replace

from ..core.incident import AlertDelivery
from ..core.source_status import Gap, SourceStatus
from ..store.redis.health import DeadLetter, RoleStatus
from ..store.redis.outbox import Outbox
from ..store.redis.workspace import Kind, Status
from ..store.store import workspaces
from .scope import Scope

LATEST = 10


class WorkspaceRow(Struct):
    name: str
    kind: Kind
    title: str
    finished: bool
    first: datetime | None
    newest: datetime | None
    # Posts from before this have expired. Their counts remain.
    posts_from: datetime | None
    read: int
    accepted: int
    duplicate: int
    rejected: int
    ignored: int
    edited: int
    deleted: int
    expired: int


class Storage(Struct):
    # Where the posts are kept as a Delta Lake table. Null if they are only in Redis.
    table: str | None
    posts: int
    # Of those, the ones that are not yet in the table.
    posts_in_redis: int
    table_bytes: int
    disk_free_bytes: int | None
    disk_is_low: bool
    # Why the table can't be written, or "".
    error: str


class HealthReport(Struct):
    workspace: WorkspaceRow
    committed_at: float
    storage: Storage
    sources: list[SourceStatus]
    roles: list[RoleStatus]
    gaps: list[Gap]
    reasons: dict[str, int]
    rejects: list[DeadLetter]
    failed: list[AlertDelivery]


def workspace_rows(scope: Scope) -> Iterator[list[WorkspaceRow]]:
    """The live streams and replays in the store, the latest used first, with their rows' fate."""
    yield [_row(scope, status) for status in workspaces(scope.store.redis)]


def health(scope: Scope) -> HealthReport:
    """Storage, sources, workers, gaps, rejected rows and failed deliveries, in Unix seconds."""
    store = scope.store
    return HealthReport(
        workspace=_row(scope, scope.status),
        committed_at=scope.status.committed_at,
        storage=_storage(scope),
        sources=[replace(source, cursor="") for source in store.sources()],
        roles=store.health.roles(),
        gaps=store.health.gaps()[::-1][:LATEST],
        reasons=store.health.reasons(),
        rejects=store.health.rejects(LATEST),
        failed=[delivery for delivery in Outbox(store).waiting() if delivery.tries],
    )


def _storage(scope: Scope) -> Storage:
    status, folder, index = scope.status, scope.store.folder(), scope.store.blocks.index()
    posts = [block for block in index if not block.keys_only]
    return Storage(
        table=folder.address if folder else None,
        posts=sum(block.size for block in posts),
        posts_in_redis=sum(block.size for block in posts if not block.sealed),
        table_bytes=sum(block.file_bytes for block in index),
        disk_free_bytes=status.disk_free,
        disk_is_low=status.disk_is_low,
        error=status.table_error,
    )


def _row(scope: Scope, status: Status) -> WorkspaceRow:
    values = asdict(status) | asdict(status.counts)
    for name in ("first", "newest", "posts_from"):
        values[name] = None if values[name] in (None, -math.inf) else scope.local(values[name])
    return WorkspaceRow(*(values[name] for name in WorkspaceRow.__struct_fields__))
