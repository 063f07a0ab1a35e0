"""One workspace, in Redis and on disk, with each of its parts."""

import math
import time

from ..core.errors import MoodvaneError
from ..core.settings.store import StoreSettings
from ..core.source_status import SourceStatus
from .blocks import Blocks
from .checks import Checks
from .disk.claiming import claim_table, remove_table
from .edits import Edits
from .lookup import Lookup
from .migration import migrate
from .posts import Posts
from .redis.connection import Client, check_server, connect
from .redis.distinct_counts import sweep_firsts
from .redis.health import Health
from .redis.history import History
from .redis.positions import Lane, read_lanes
from .redis.rollups import Rollups
from .redis.topics import Topics
from .redis.workspace import FORMAT, NAMES, OLD_FORMATS, Kind, Status, Workspace
from .rewriting import Rewriter

__all__ = ["Store", "connect", "workspaces"]


class Store(Workspace):
    """Safe to share between threads."""

    def __init__(self, redis: Client, workspace: str, settings: StoreSettings, url: str = ""):
        super().__init__(redis, workspace, settings)
        self.workspace, self.url = workspace, url
        self.topics = Topics(self)
        self.rollups = Rollups(self, self.topics)
        self.blocks = Blocks(self, self.topics)
        self.lookup = Lookup(self, self.blocks)
        self.rewrite = Rewriter(self, self.blocks, self.lookup)
        self.posts = Posts(self.topics, self.blocks, self.lookup)
        self.edits = Edits(self, self.topics, self.blocks, self.lookup, self.rewrite)
        self.checks = Checks(self)
        self.health = Health(self)

    def status(self) -> Status:
        """The workspace's state. One of an older format is brought up to date first."""
        if (status := super().status()).format in OLD_FORMATS:
            migrate(self, self.blocks)
            return super().status()
        return status

    def ping(self) -> None:
        self.redis.ping()

    def start(self, kind: Kind = "live", title: str = "", identity: str = "") -> None:
        """Creates the workspace if need be, and makes it the one that commands open by default."""
        check_server(self.redis)
        status = self.status()
        if status.counts.read and status.kind != kind:
            raise MoodvaneError(
                f"workspace {self.name!r} holds {status.kind} data, which can't be mixed with "
                f"{kind} data: choose another --workspace"
            )
        claim_table(self, self.url)
        about = {"format": FORMAT, "kind": kind, "title": title, "identity": identity}
        self.redis.hset(self.key("status"), mapping=about)
        self.redis.hsetnx(self.key("status"), "created_at", time.time())
        self.redis.zadd(NAMES, {self.name: time.time()})

    def finish(self) -> None:
        """Says that a replay has reached its end, and drops what only new posts would need."""
        self.redis.hset(self.key("status"), "finished", 1)
        History(self).clear()
        sweep_firsts(self, math.inf)

    def has_own_work(self) -> bool:
        """Whether it holds what replaying again would not bring back."""
        edited = any(tracked.origin != "file" for tracked in self.topics.all())
        return edited or bool(self.redis.exists(self.key("corrections"), self.key("notes")))

    def drop(self) -> None:
        """Removes the workspace with all that it holds."""
        # The identity goes first, so that what an interruption leaves is never resumed.
        self.redis.hdel(self.key("status"), "identity")
        remove_table(self, self.url)
        cursor = None
        while cursor != 0:
            cursor, keys = self.redis.scan(cursor or 0, match=self.key("*"), count=5000)
            if keys:
                self.redis.unlink(*keys)
        self.redis.zrem(NAMES, self.name)

    def lanes(self) -> dict[str, Lane]:
        return read_lanes(self)

    def sources(self) -> list[SourceStatus]:
        return self.health.sources()

    def save_source(self, status: SourceStatus) -> None:
        self.health.save_source(status)

    def cursor_parts(self, name: str) -> dict[str, str]:
        stored = self.redis.hgetall(self.key(f"cursor:{name}"))
        return {part.decode(): value.decode() for part, value in stored.items()}

    def save_cursor_parts(self, name: str, changed: dict[str, str]) -> None:
        """Sets these parts of a source's cursor in one step, and removes those that are empty."""
        key, commands = self.key(f"cursor:{name}"), self.redis.pipeline()
        for part, value in changed.items():
            if value:
                commands.hset(key, part, value)
            else:
                commands.hdel(key, part)
        commands.execute()


def workspace_names(redis: Client) -> list[str]:
    """The latest used first."""
    return [name.decode() for name in redis.zrevrange(NAMES, 0, -1)]


def workspaces(redis: Client) -> list[Status]:
    return [Workspace(redis, name, StoreSettings()).status() for name in workspace_names(redis)]
