"""Follows the files that a crawler is writing."""

import glob
import logging
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import msgspec
from xxhash import xxh3_64_intdigest

from ...core.errors import MoodvaneError
from ...core.settings.sources import FileSettings
from ..batch import Batch, Rejected
from ..inputs import expand
from ..options import ReadOptions
from ..tail import read_growing
from .source import Clock, Interrupted, SourceFailed, Update

log = logging.getLogger(__name__)

MAX_FILES = 20_000
SAMPLE_BYTES = 4096
# The cursor lists every file, so it is written now and then, not after each.
CURSOR_SECONDS = 1
# A file left alone this long is finished, even if its last row has no line break.
FINISHED_SECONDS = 300


class _Mark(msgspec.Struct, array_like=True):
    """How far a file has been read."""

    path: str
    offset: int = 0
    # Of what lies before the offset. If it changes, the file was rewritten.
    digest: int = 0
    # Size and time of change when it was last read to its end.
    version: tuple[int, int] = (-1, -1)
    # No last row of that version is waiting for its line break.
    done: bool = False


# By inode, which a file keeps when it is rotated to another name.
Marks = dict[int, _Mark]
Found = dict[int, tuple[Path, os.stat_result]]


class FileSource:
    def __init__(self, settings: FileSettings) -> None:
        self.name, self.platform = f"files:{settings.path}", settings.platform
        self._path, self._poll_seconds = Path(settings.path).expanduser(), settings.poll_seconds
        self._options = ReadOptions(
            mapping=settings.map,
            timezone=settings.timezone,
            encoding=settings.encoding,
            date_order=settings.date_order,
            platform=settings.platform,
        )

    def check(self) -> None:
        """A file may be yet to come, but its folder must be there."""
        folder = next((p for p in self._path.parents if not glob.has_magic(str(p))), self._path)
        if not folder.is_dir():
            raise SourceFailed(f"there is no folder {folder}: correct the path")

    def read(self, cursor: str, clock: Clock) -> Iterator[Update]:
        marks = msgspec.json.decode(cursor or "{}", type=Marks)
        while True:
            found = self._look(marks)
            if not found and not self._path.is_dir():
                raise Interrupted("network", f"there is nothing at {self._path}")
            marks = {i: marks.get(i) or _Mark(str(path)) for i, (path, _) in found.items()}
            save_at = clock.now() + CURSOR_SECONDS
            for inode, (path, stat) in sorted(found.items(), key=lambda item: item[1][1].st_mtime):
                for batch in self._new_rows(path, stat, marks[inode], clock.now()):
                    if due := clock.now() >= save_at:
                        save_at = clock.now() + CURSOR_SECONDS
                    yield Update(batch, msgspec.json.encode(marks).decode() if due else None)
            yield Update(cursor=msgspec.json.encode(marks).decode())
            clock.sleep(self._poll_seconds)

    def _look(self, marks: Marks) -> Found:
        found = _by_inode(expand([self._path]))
        if len(found) > MAX_FILES:
            raise SourceFailed(f"more than {MAX_FILES:,} files: move old ones away, or use a glob")
        # A file that was rotated out of the path may hold rows that we have yet to see.
        folders = {Path(mark.path).parent for inode, mark in marks.items() if inode not in found}
        for inode, (path, stat) in _by_inode(p for f in folders for p in f.glob("*")).items():
            mark = marks.get(inode)
            # Inodes are reused, so only the content shows that it is still the same file.
            if mark and mark.offset and inode not in found and _digest(path, mark) == mark.digest:
                found[inode] = path, stat
        return found

    def _new_rows(
        self, path: Path, stat: os.stat_result, mark: _Mark, now: float
    ) -> Iterator[Batch]:
        mark.path, version = str(path), (stat.st_size, stat.st_mtime_ns)
        finished = now - stat.st_mtime > FINISHED_SECONDS
        if mark.version == version:
            if mark.done or not finished:
                return
        # Changed, yet of the same size: rewritten, maybe where the digest doesn't look.
        elif mark.version[0] == stat.st_size or _digest(path, mark) != mark.digest:
            mark.offset = 0
        try:
            for batch, offset in read_growing(path, mark.offset, self._options, finished):
                mark.offset = offset
                mark.digest = _digest(path, mark)
                yield batch
        except FileNotFoundError:
            return
        except (MoodvaneError, OSError) as error:
            log.warning("file passed over until it changes", extra={"reason": str(error)})
            yield Batch(rejected=[Rejected(str(path), "unreadable file", str(error))])
            finished = True
        mark.version, mark.done = version, finished or mark.offset == stat.st_size


def _by_inode(paths: Iterable[Path]) -> Found:
    found = {}
    for path in paths:
        with suppress(FileNotFoundError):
            stat = path.stat()
            found[stat.st_ino] = path, stat
    return found


def _digest(path: Path, mark: _Mark) -> int:
    """Of both ends of the part that has been read."""
    length = min(mark.offset, SAMPLE_BYTES)
    try:
        with path.open("rb") as file:
            head = file.read(length)
            file.seek(mark.offset - length)
            return xxh3_64_intdigest(head + file.read(length))
    except OSError:
        return 0
