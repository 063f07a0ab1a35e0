"""Follows the files that a crawler is writing."""

import glob
import logging
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

import msgspec
from xxhash import xxh3_64_intdigest

from ...core.errors import MoodvaneError
from ...core.settings.sources import FileSettings
from ..batch import Batch, Rejected
from ..claims import Claims
from ..inputs import expand
from ..notes import notes
from ..options import ReadOptions
from ..reading import Findings, ReadState
from ..tail import Position, read_growing
from ..threads import Roots
from .source import Clock, Interrupted, SourceFailed, Update

log = logging.getLogger(__name__)

MAX_FILES = 20_000
SAMPLE_BYTES = 4096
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
    # Where the header in force starts.
    header: int = 0


# By inode, which a file keeps when it is rotated to another name.
Marks = dict[int, _Mark]
Found = dict[int, tuple[Path, os.stat_result]]


class FileSource:
    """Reads new rows as they are written. Its cursor has a part for each file and each claim."""

    def __init__(self, settings: FileSettings) -> None:
        self.name, self.platform = f"files:{settings.path}", settings.platform
        self._path, self._poll_seconds = Path(settings.path).expanduser(), settings.poll_seconds
        self._roots = Roots()
        self._noted: set[str] = set()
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
        # Release 0.1 kept the marks themselves in one cursor, which the first update replaces.
        parts = msgspec.json.decode(cursor or "{}", type=dict[str, str | _Mark])
        marks = {
            int(name): msgspec.json.decode(part, type=_Mark) if isinstance(part, str) else part
            for name, part in parts.items()
            if name.isdigit()
        }
        claims = Claims({name: part for name, part in parts.items() if isinstance(part, str)})
        if not all(isinstance(part, str) for part in parts.values()):
            yield Update(cursor="", cursor_parts=_parts(marks))
        while True:
            found = self._look(marks)
            if not found and not self._path.is_dir():
                raise Interrupted("network", f"there is nothing at {self._path}")
            gone = {str(inode): "" for inode in marks if inode not in found}
            marks = {i: marks.get(i) or _Mark(str(path)) for i, (path, _) in found.items()}
            # In the order in which `replay` reads them, so that the same rows keep their ids.
            for inode, (path, stat) in found.items():
                for batch in self._new_rows(path, stat, marks[inode], claims, clock.now()):
                    batch.posts = list(map(self._roots.fill_in, batch.posts))
                    changed = _parts({inode: marks[inode]}) | claims.unsaved()
                    yield Update(batch, cursor_parts=changed)
            yield Update(cursor_parts=gone)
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
        self, path: Path, stat: os.stat_result, mark: _Mark, claims: Claims, now: float
    ) -> Iterator[Batch]:
        """Reads a file's new rows. Each change to the mark gives a batch, if only an empty one."""
        version = (stat.st_size, stat.st_mtime_ns)
        finished = now - stat.st_mtime > FINISHED_SECONDS
        if mark.path != str(path):
            mark.path = str(path)
            yield Batch()
        if mark.version == version:
            if mark.done or not finished:
                return
        # Changed, yet of the same size: rewritten, maybe where the digest doesn't look.
        elif mark.version[0] == stat.st_size or _digest(path, mark) != mark.digest:
            mark.offset = mark.header = 0
        written_at = datetime.fromtimestamp(stat.st_mtime, UTC)
        reading = ReadState(
            self._options, Findings(str(path)), written_at=written_at, claims=claims
        )
        reading.among_others = path != self._path
        last = Batch()
        try:
            for batch, at in read_growing(
                path, Position(mark.offset, mark.header), reading, finished
            ):
                mark.offset, mark.header = at
                mark.digest = _digest(path, mark)
                yield batch
        except FileNotFoundError:
            return
        except (MoodvaneError, OSError) as error:
            log.warning("file passed over until it changes", extra={"reason": str(error)})
            last.rejected.append(Rejected(str(path), "unreadable file", str(error)))
            finished = True
        self._log_notes(reading.findings)
        mark.version, mark.done = version, finished or mark.offset == stat.st_size
        yield last

    def _log_notes(self, findings: Findings) -> None:
        """Logs each kind of note on how files are read, once."""
        for note in notes([findings], self._options):
            kind = re.sub(r"[\d,]+|first at .*", "", note.replace(findings.name, ""))
            if kind not in self._noted:
                self._noted.add(kind)
                log.warning("how a file was read", extra={"file": findings.name, "note": note})


def _parts(marks: Marks) -> dict[str, str]:
    return {str(inode): msgspec.json.encode(mark).decode() for inode, mark in marks.items()}


def _by_inode(paths: Iterable[Path]) -> Found:
    found = {}
    for path in paths:
        with suppress(FileNotFoundError):
            stat = path.stat()
            found[stat.st_ino] = path, stat
    return found


def _digest(path: Path, mark: _Mark) -> int:
    """Hashes both ends of the part of a file that has been read."""
    length = min(mark.offset, SAMPLE_BYTES)
    try:
        with path.open("rb") as file:
            head = file.read(length)
            file.seek(mark.offset - length)
            return xxh3_64_intdigest(head + file.read(length))
    except OSError:
        return 0
