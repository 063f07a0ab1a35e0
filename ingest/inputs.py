"""From the names that a user gives to open files: folders, globs, compression and archives."""

import bz2
import glob
import gzip
import io
import lzma
import os
import re
import shutil
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, NamedTuple

import zstandard

from ..core.errors import MoodvaneError
from .limits import MAX_WRAPPINGS

# What a damaged or locked archive raises.
DAMAGE = (
    *(EOFError, OSError, zlib.error, lzma.LZMAError, zstandard.ZstdError),
    *(tarfile.TarError, zipfile.BadZipFile, NotImplementedError),
)
_HEAD = 1 << 20
_COMPRESSIONS: dict[bytes, Any] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
    b"\x28\xb5\x2f\xfd": lambda file: zstandard.ZstdDecompressor(
        max_window_size=2**31
    ).stream_reader(file, read_across_frames=True),
}
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
# Of the scripts in X's account archive, only these hold the owner's public posts.
_DATA_FILE = re.compile(
    r"(?:.*\.(?:csv|tsv|txt|jsonl?|ndjson|jl|har|xls[xmb]?|ods|parquet|zip|tar|tgz|gz|bz2|xz|zst)"
    r"|tweets?(?:-part\d+)?\.js|[^.]+)(?:\.\d+)?",
    re.IGNORECASE,
)


class Opened(NamedTuple):
    name: str
    # The first megabyte, which `file` will give again.
    head: bytes
    file: IO[bytes]
    # "text", "workbook" or "parquet". The last two can seek.
    kind: str
    # It came out of an archive, so the user didn't name it.
    member: bool = False


def is_data(name: str) -> bool:
    """Whether a file that was found, not named, may hold posts."""
    parts = Path(name).parts
    hidden = any(part.startswith((".", "~$", "__MACOSX")) and part != ".." for part in parts)
    return bool(parts) and not hidden and _DATA_FILE.fullmatch(parts[-1]) is not None


def expand(names: Iterable[str | Path]) -> list[Path]:
    """The files that these files, folders and globs stand for, each once."""
    files: list[Path] = []
    for name in names:
        path = Path(os.path.expanduser(name))  # noqa: PTH111 (Path's raises on "~$book.xlsx")
        # Path.glob takes no absolute pattern.
        matches = [str(path)] if path.exists() else glob.glob(str(path), recursive=True)  # noqa: PTH207
        for match in map(Path, sorted(matches)):
            if match.is_dir():
                inside = (found for found in sorted(match.rglob("*")) if found.is_file())
                files += [found for found in inside if is_data(str(found.relative_to(match)))]
            else:
                files.append(match)
    return list(dict.fromkeys(files))


class _Rejoined(io.RawIOBase):
    """A stream whose head has been read, whole again."""

    def __init__(self, head: bytes, rest: IO[bytes]) -> None:
        self._head, self._rest = io.BytesIO(head), rest

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._head.read(len(buffer)) or self._rest.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)


class _UpToCut(io.RawIOBase):
    """A decompressed stream that just ends where its file does, as when a collector was killed."""

    def __init__(self, stream: io.BufferedIOBase, on_cut: Callable[[], object]) -> None:
        self._stream, self._on_cut = stream, on_cut

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            return self._stream.readinto1(buffer)
        except EOFError:
            self._on_cut()
            return 0


@contextmanager
def _seekable(file: IO[bytes], original: IO[bytes], depth: int) -> Iterator[IO[bytes]]:
    if depth == 0:
        original.seek(0)
        yield original
        return
    with tempfile.TemporaryFile() as copy:
        shutil.copyfileobj(file, copy)
        copy.seek(0)
        yield copy


def open_all(
    name: str, source: IO[bytes], on_cut: Callable[[], object] = bool, depth: int = 0
) -> Iterator[Opened]:
    """The file itself or the files within it, told by their content. Read each before the next."""
    if depth > MAX_WRAPPINGS:
        raise MoodvaneError(f"packed more than {MAX_WRAPPINGS} layers deep")
    head = source.read(_HEAD)
    file = io.BufferedReader(_Rejoined(head, source), 1 << 16)

    def members(entries: Iterator[tuple[str, IO[bytes]]]) -> Iterator[Opened]:
        for entry, inner in entries:
            for opened in open_all(f"{name}/{entry}", inner, on_cut, depth + 1):
                yield opened._replace(member=True)

    if magic := next(filter(head.startswith, _COMPRESSIONS), None):
        plain = io.BufferedReader(_UpToCut(_COMPRESSIONS[magic](file), on_cut), 1 << 16)
        yield from open_all(name, plain, on_cut, depth + 1)
    elif head[257:262] == b"ustar":
        yield from members(_tar_entries(file))
    elif head.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        with _seekable(file, source, depth) as whole, zipfile.ZipFile(whole) as archive:
            if _WORKBOOK_PARTS.isdisjoint(archive.namelist()):
                yield from members(_zip_entries(archive))
            else:
                whole.seek(0)
                yield Opened(name, head, whole, "workbook")
    elif head.startswith((b"PAR1", b"\xd0\xcf\x11\xe0")):
        with _seekable(file, source, depth) as whole:
            yield Opened(name, head, whole, "parquet" if head[:1] == b"P" else "workbook")
    else:
        yield Opened(name, head, file, "text")


def _tar_entries(file: IO[bytes]) -> Iterator[tuple[str, IO[bytes]]]:
    with tarfile.open(fileobj=file, mode="r|", bufsize=1 << 16) as tar:
        for entry in tar:
            if entry.isfile() and is_data(entry.name) and (inner := tar.extractfile(entry)):
                yield entry.name, inner


def _zip_entries(archive: zipfile.ZipFile) -> Iterator[tuple[str, IO[bytes]]]:
    for entry in sorted(archive.infolist(), key=lambda entry: entry.filename):
        if not entry.is_dir() and is_data(entry.filename):
            if entry.flag_bits & 1:
                raise MoodvaneError("it has a password: unpack it first")
            with archive.open(entry) as inner:
                yield entry.filename, inner
