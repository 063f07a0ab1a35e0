"""Makes sure that a table belongs to one workspace of one Redis, and that its workers see it."""

from pathlib import Path
from urllib.parse import urlsplit

from ..redis.workspace import DEFAULT_TABLES, Workspace
from .folder import S3, TableError

# A file in the table that names the Redis whose table it is.
OWNER = "_moodvane_redis"


def claim_table(space: Workspace, url: str) -> None:
    """Takes the table that the settings name, or refuses one that would lose posts."""
    if not (folder := space.folder()):
        return
    owner, (claimed,) = folder.text(OWNER), space.fetch("status", ["claimed"])
    if claimed and owner is None:
        raise TableError(
            f"the table of workspace {space.name!r} is not at {folder.address}: every role must "
            "see the same folder or bucket, and a table that is moved must be moved whole"
        )
    if not _may_own(space, url, owner):
        raise TableError(
            f"the table at {folder.address} belongs to the Redis at {owner}: choose another table "
            f"or workspace. If that Redis is gone for good, remove {OWNER} from the table, and its "
            "posts will be counted again here"
        )
    if not claimed:
        folder.write(OWNER, _server(space, url).encode())
        space.redis.hset(space.key("status"), "claimed", 1)
    if root := space.settings.table:
        absolute = root if root.startswith(S3) else str(Path(root).expanduser().absolute())
        space.redis.hset(space.key("status"), "table", absolute)


def remove_table(space: Workspace, url: str) -> None:
    """Removes the workspace's table, unless it is another Redis's."""
    if (folder := space.folder()) and _may_own(space, url, folder.text(OWNER)):
        folder.remove_all()


def _may_own(space: Workspace, url: str, owner: str | None) -> bool:
    """A Redis that has lost its data is known by its address."""
    in_data_folder = not space.settings.table and space.redis.exists(DEFAULT_TABLES)
    known = space.fetch("status", ["claimed"])[0]
    return bool(known or in_data_folder or owner is None or owner == _server(space, url))


def _server(space: Workspace, url: str) -> str:
    """The embedded server's folder, or an address without its password."""
    if tables := space.redis.get(DEFAULT_TABLES):
        return str(Path(tables.decode()).parent)
    parts = urlsplit(url)
    return parts.netloc.rpartition("@")[2] + parts.path
