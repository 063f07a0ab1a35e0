"""Temporary folders that hold posts, and the removal of those that a killed command left."""

import shutil
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ...core.durations import HOUR

if sys.platform != "win32":
    import fcntl

PREFIX, LOCK = "moodvane-scratch-", "in-use.lock"
# Each kind of folder, with the file in it that is locked while it is in use. The second is 0.1's.
KINDS = (f"{PREFIX}*/{LOCK}", "backtest-*/redis/users.lock")
# Release 0.1's sort held no lock, so it is taken to be over once it has been idle for an hour.
OLD_SORTS = "moodvane-sort-*"


@contextmanager
def scratch_folder(parent: str | None = None) -> Iterator[Path]:
    """A folder under `parent`, or the system's temporary one, that is removed afterwards."""
    if parent:
        Path(parent).mkdir(parents=True, exist_ok=True)
    remove_abandoned(parent)
    with (
        tempfile.TemporaryDirectory(prefix=PREFIX, dir=parent) as folder,
        Path(folder, "unlocked").open("w") as lock,
    ):
        if sys.platform != "win32":
            fcntl.flock(lock, fcntl.LOCK_SH)
            Path(lock.name).rename(Path(folder, LOCK))
        yield Path(folder)


def remove_abandoned(parent: str | Path | None = None) -> None:
    """Removes the scratch folders there that no process is using."""
    if sys.platform == "win32":
        return
    parent = Path(parent or tempfile.gettempdir())
    for path in (path for kind in KINDS for path in parent.glob(kind)):
        # It is in use, or another user's.
        with suppress(OSError), path.open() as lock:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            shutil.rmtree(parent / path.relative_to(parent).parts[0])
    for folder in parent.glob(OLD_SORTS):
        with suppress(OSError):
            if folder.stat().st_mtime < time.time() - HOUR:
                shutil.rmtree(folder)
