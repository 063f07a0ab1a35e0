"""Reads files of posts, in whatever form they come."""

import os
import shutil
import sys
import tempfile
import weakref
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from threading import Event
from typing import IO, NamedTuple

import msgspec
from xxhash import xxh3_128

from ..core.errors import MoodvaneError
from ..core.post import Post
from ..core.text import printable
from .batch import Batch, NotPosts, Rejected
from .claims import Claims
from .files import file_batches
from .inputs import DAMAGE, expand, open_all
from .notes import notes
from .options import ReadOptions
from .reading import Findings, ReadState
from .sorting import Sorter
from .threads import Roots

Progress = Callable[[int], object]

# A batch ends early once its texts are this long, so that long posts take no more memory.
BATCH_CHARACTERS = 4_000_000


class _Input(NamedTuple):
    name: str
    size: int
    open: Callable[[], IO[bytes]]
    # The user named this very file, not a folder or a glob that holds it.
    named: bool


class Archives:
    """Reads the posts of files, folders, globs, or "-" for standard input."""

    def __init__(
        self,
        names: Iterable[str | Path],
        options: ReadOptions | None = None,
        need_time: bool = True,
        labelled: bool = False,
    ) -> None:
        self.options = options or ReadOptions()
        self._need_time, self._labelled = need_time, labelled
        inputs: dict[Path, _Input] = {}
        for name in names:
            path = Path(name)
            if str(name) == "-" or path.is_fifo():
                inputs[path] = self._spool(path)
            elif found := expand([name]):
                for file in found:
                    size, opener = file.stat().st_size, partial(_open, file)
                    inputs[file] = _Input(printable(str(file)), size, opener, file == path)
            else:
                problem = "no files of posts in it" if path.is_dir() else "no such file"
                raise MoodvaneError(f"{name}: {problem}")
        self._inputs = list(inputs.values())
        self.size = sum(one.size for one in self._inputs)
        self.findings: list[Findings] = []
        self.total = 0

    def _spool(self, pipe: Path) -> _Input:
        """Copies a pipe, so that it can be measured, fingerprinted and then read."""
        # The copy has no name, so a killed process leaves no text behind.
        copy = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, copy.close)
        if str(pipe) == "-":
            shutil.copyfileobj(sys.stdin.buffer, copy)
        else:
            with pipe.open("rb") as source:
                shutil.copyfileobj(source, copy)
        copy.flush()

        def reopen() -> IO[bytes]:
            os.lseek(copy.fileno(), 0, os.SEEK_SET)
            return os.fdopen(os.dup(copy.fileno()), "rb")

        return _Input("stdin" if str(pipe) == "-" else str(pipe), copy.tell(), reopen, True)

    def fingerprint(self) -> str:
        """A digest that changes with the files' content and the options, but not their names."""
        digest = xxh3_128(msgspec.json.encode(self.options, order="sorted"))
        for one in self._inputs:
            digest.update(b"\0%d\0" % one.size)
            with one.open() as file:
                while block := file.read(1 << 20):
                    digest.update(block)
        return digest.hexdigest()

    def batches(self, progress: Progress | None = None) -> Iterator[Batch]:
        """Reads every row, in file order. `progress` gets the bytes read since its last call."""
        self.findings, claims = [], Claims()
        for one in self._inputs:
            with one.open() as file:
                reported = 0
                for batch in self._read(one.name, file, one.named, claims):
                    if progress and file.tell() > reported:
                        progress(file.tell() - reported)
                        reported = file.tell()
                    yield batch
            if progress:
                progress(one.size - reported)
        if all(found.passed_over for found in self.findings):
            reasons = (f"{found.name}: {found.passed_over}" for found in self.findings)
            raise MoodvaneError(next(reasons, "found no file of posts"))
        read = [found for found in self.findings if not found.passed_over]
        if absent := set(read[0].absent).intersection(*(found.absent for found in read)):
            columns = ", ".join(map(repr, read[0].columns))
            raise MoodvaneError(
                f"no column {min(absent)!r} in any file. {read[0].name} has {columns}"
            )

    def _read(self, name: str, file: IO[bytes], named: bool, claims: Claims) -> Iterator[Batch]:
        cut = Event()
        try:
            for opened in open_all(name, file, on_cut=cut.set):
                name = printable(opened.name)
                findings = Findings(name)
                self.findings.append(findings)
                reading = ReadState(
                    self.options, findings, self._need_time, self._labelled, claims=claims
                )
                reading.among_others = opened.member or len(self._inputs) > 1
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
        """Gives the rejected and ignored rows, then the sorted posts but for the first `skip`."""
        with Sorter() as sorter:
            for batch in self.batches(progress):
                sorter.add(batch.posts)
                if batch.rejected or batch.ignored:
                    yield Batch(rejected=batch.rejected, ignored=batch.ignored)
            self.total = sorter.total
            posts = islice(map(Roots().fill_in, sorter.posts()), skip, None)
            while some := _take(posts, size):
                yield Batch(some)

    def notes(self) -> list[str]:
        """What a user should know of how the files were read."""
        return notes(self.findings, self.options)


def _open(path: Path) -> IO[bytes]:
    return path.open("rb")


def _take(posts: Iterator[Post], size: int) -> list[Post]:
    taken, characters = [], 0
    for post in islice(posts, size):
        taken.append(post)
        characters += len(post.text) + len(post.parent_text)
        characters += len(post.original.text) if post.original else 0
        if characters > BATCH_CHARACTERS:
            break
    return taken
