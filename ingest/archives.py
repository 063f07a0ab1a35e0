"""The one door to files of posts."""

import os
import shutil
import sys
import tempfile
import weakref
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import Path
from threading import Event
from typing import IO

import msgspec
from xxhash import xxh3_128

from ..core.errors import MoodvaneError
from ..core.post import Post
from ..core.text import printable
from .batch import Batch, NotPosts, Rejected
from .files import file_batches
from .inputs import DAMAGE, expand, open_all
from .options import ReadOptions
from .reading import Findings, ReadState
from .sorting import Sorter
from .threads import with_roots

Progress = Callable[[int], object]


class Archives:
    """Files, folders, globs, or "-" for standard input."""

    def __init__(
        self,
        names: Iterable[str | Path],
        options: ReadOptions | None = None,
        need_time: bool = True,
        labelled: bool = False,
    ) -> None:
        self.options = options or ReadOptions()
        self._need_time, self._labelled = need_time, labelled
        # Each file's name, and whether the user named that very file.
        self._files: dict[Path, tuple[str, bool]] = {}
        for name in names:
            path = Path(name)
            if str(name) == "-" or path.is_fifo():
                self._files[self._spool(path)] = ("stdin" if str(name) == "-" else str(name), True)
            elif found := expand([name]):
                self._files |= {file: (printable(str(file)), file == path) for file in found}
            else:
                problem = "no files of posts in it" if path.is_dir() else "no such file"
                raise MoodvaneError(f"{name}: {problem}")
        self.size = sum(path.stat().st_size for path in self._files)
        self.findings: list[Findings] = []
        self.total = 0

    def _spool(self, pipe: Path) -> Path:
        """A copy of a pipe, which can be measured, fingerprinted and then read."""
        handle, name = tempfile.mkstemp(prefix="moodvane-input-")
        weakref.finalize(self, Path(name).unlink, missing_ok=True)
        with os.fdopen(handle, "wb") as copy:
            if str(pipe) == "-":
                shutil.copyfileobj(sys.stdin.buffer, copy)
            else:
                with pipe.open("rb") as source:
                    shutil.copyfileobj(source, copy)
        return Path(name)

    def fingerprint(self) -> str:
        """Changes with the files' content and the options, but not with the files' names."""
        digest = xxh3_128(msgspec.json.encode(self.options, order="sorted"))
        for path in self._files:
            digest.update(b"\0%d\0" % path.stat().st_size)
            with path.open("rb") as file:
                while block := file.read(1 << 20):
                    digest.update(block)
        return digest.hexdigest()

    def batches(self, progress: Progress | None = None) -> Iterator[Batch]:
        """Every row, in file order. `progress` is given the bytes read since its last call."""
        self.findings = []
        id_owners: dict[str, int] = {}
        for path, (name, named) in self._files.items():
            with path.open("rb") as file:
                reported = 0
                for batch in self._read(name, file, named, id_owners):
                    if progress and file.tell() > reported:
                        progress(file.tell() - reported)
                        reported = file.tell()
                    yield batch
            if progress:
                progress(path.stat().st_size - reported)
        if all(found.passed_over for found in self.findings):
            reasons = (f"{found.name}: {found.passed_over}" for found in self.findings)
            raise MoodvaneError(next(reasons, "found no file of posts"))

    def _read(
        self, name: str, file: IO[bytes], named: bool, id_owners: dict[str, int]
    ) -> Iterator[Batch]:
        cut = Event()
        try:
            for opened in open_all(name, file, on_cut=cut.set):
                name = printable(opened.name)
                findings = Findings(name)
                self.findings.append(findings)
                reading = ReadState(
                    self.options, findings, self._need_time, self._labelled, id_owners=id_owners
                )
                try:
                    yield from file_batches(opened._replace(name=name), reading)
                except NotPosts as error:
                    if named and not opened.member:
                        raise
                    findings.passed_over = str(error)
            if cut.is_set():
                yield Batch(rejected=[Rejected(name, "the compressed file is cut off", "")])
        except MoodvaneError as error:
            raise MoodvaneError(f"{name}: {error}") from None
        except DAMAGE as error:
            raise MoodvaneError(f"{name}: damaged or cut off: {error}") from None

    def posts(self) -> Iterator[Post]:
        for batch in self.batches():
            yield from batch.posts

    def in_time_order(
        self, size: int = 2_000, skip: int = 0, progress: Progress | None = None
    ) -> Iterator[Batch]:
        """First the rejected and ignored rows, then the posts but for the first `skip`."""
        with Sorter() as sorter:
            for batch in self.batches(progress):
                sorter.add(batch.posts)
                if batch.rejected or batch.ignored:
                    yield Batch(rejected=batch.rejected, ignored=batch.ignored)
            self.total = sorter.total
            posts = islice(with_roots(sorter.posts()), skip, None)
            while some := list(islice(posts, size)):
                yield Batch(some)

    def notes(self) -> list[str]:
        """What a user should know of how the files were read."""
        zones = Counter(found.zone for found in self.findings if found.zone)
        notes = [
            f"Times with no zone were read in {zone}"
            + (f" ({files} of {len(self.findings)} files)" if len(self.findings) > 1 else "")
            + ("." if self.options.timezone else "; --timezone changes that.")
            for zone, files in zones.items()
        ]
        if ids := sum(found.damaged_ids for found in self.findings):
            notes.append(
                f"{ids:,} damaged ids were dropped (a spreadsheet rounds them): such posts are "
                "told apart by author and text, and such links are not followed."
            )
        if characters := sum(found.damaged_characters for found in self.findings):
            notes.append(f"{characters:,} damaged characters were read as U+FFFD.")
        if skipped := [found.name for found in self.findings if found.passed_over]:
            more = f" and {len(skipped) - 5} more" if len(skipped) > 5 else ""
            notes.append(f"No posts were recognised in {', '.join(skipped[:5])}{more}.")
        return notes
