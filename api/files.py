"""Writes posts, series or any other rows to JSON Lines, CSV or Parquet, a batch at a time."""

import csv
import io
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from operator import attrgetter
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

import msgspec
from msgspec import Struct, inspect

from ..core.errors import MoodvaneError
from ..core.post import ScoredPost

if TYPE_CHECKING:
    import pyarrow as pa

Write = Callable[[Sequence[Struct]], None]
Read = Callable[[Any], Any]

PARQUET_GROUP = 20_000

_FORMULA = r"[\t\r]|\s*[=+\-@＝＋－＠]"
# What a spreadsheet would round, strip of its zeros, or turn into a date.
_NUMBER = r"(?:\d{12,}|0\d+|[\d.]+[eE][+-]?\d+|\d+(?:[-/:.,]\d+)+)\Z"
_ALTERED = re.compile(f"(?P<formula>{_FORMULA})|{_NUMBER}").match


def inert(text: str) -> str:
    """The text as a cell that a spreadsheet neither runs nor rewrites."""
    found = _ALTERED(text)
    if found is None:
        return text
    return f"'{text}" if found["formula"] else f"{text}\t"


def _columns(row: inspect.Type) -> Iterator[tuple[str, inspect.Type, Read]]:
    """Each column's name, type and reader. A nested record gives a column for each field."""
    assert isinstance(row, inspect.StructType)
    for field in row.fields:
        kind = field.type.types[0] if isinstance(field.type, inspect.UnionType) else field.type
        read = attrgetter(field.name)
        if isinstance(kind, inspect.StructType):
            for name, inner_kind, read_inner in _columns(kind):
                yield f"{field.name}_{name}", inner_kind, _through(read, read_inner)
        elif isinstance(kind, inspect.DictType):
            # Its keys differ from row to row, so it is one column of JSON.
            yield field.name, kind, _as_json(read)
        else:
            yield field.name, kind, read


def _as_json(read: Read) -> Read:
    return lambda row: msgspec.json.encode(read(row)).decode()


def _through(outer: Read, inner: Read) -> Read:
    return lambda row: (record := outer(row)) and inner(record)


@contextmanager
def _json_lines(file: IO[bytes], row_type: type[Struct]) -> Iterator[Write]:
    encoder = msgspec.json.Encoder()

    def write(rows: Sequence[Struct]) -> None:
        file.write(encoder.encode_lines(rows))

    yield write


@contextmanager
def _csv(file: IO[bytes], row_type: type[Struct]) -> Iterator[Write]:
    columns = list(_columns(inspect.type_info(row_type)))

    def cells(kind: inspect.Type, values: Iterator[Any]) -> Sequence[Any]:
        match kind:
            case inspect.StrType():
                return [value and inert(value) for value in values]
            case inspect.ListType() | inspect.VarTupleType():
                return [inert("|".join(value)) for value in values]
            case inspect.DateTimeType():
                return [value and value.isoformat() for value in values]
        return list(values)

    # Without the byte-order mark, Excel reads UTF-8 as the local code page.
    with io.TextIOWrapper(file, encoding="utf-8-sig", newline="") as text:
        writer = csv.writer(text)
        writer.writerow(name for name, _, _ in columns)
        yield lambda rows: writer.writerows(
            zip(*(cells(kind, map(read, rows)) for _, kind, read in columns), strict=True)
        )


def arrow_table(rows: Sequence[Struct], row_type: type[Struct]) -> "pa.Table":
    """The rows, with a column for each field of their type."""
    import pyarrow as pa

    types = {
        inspect.BoolType: pa.bool_(),
        inspect.IntType: pa.int64(),
        inspect.FloatType: pa.float64(),
        inspect.DateTimeType: pa.timestamp("us", "UTC"),
        inspect.ListType: pa.list_(pa.string()),
        inspect.VarTupleType: pa.list_(pa.string()),
    }
    columns = list(_columns(inspect.type_info(row_type)))
    schema = pa.schema((name, types.get(type(kind), pa.string())) for name, kind, _ in columns)
    return pa.table([list(map(read, rows)) for _, _, read in columns], schema=schema)


@contextmanager
def _parquet(file: IO[bytes], row_type: type[Struct]) -> Iterator[Write]:
    import pyarrow.parquet as pq

    schema = arrow_table([], row_type).schema
    waiting: list[Struct] = []

    def flush() -> None:
        writer.write_table(arrow_table(waiting, row_type))
        waiting.clear()

    def write(rows: Sequence[Struct]) -> None:
        waiting.extend(rows)
        if len(waiting) >= PARQUET_GROUP:
            flush()

    with pq.ParquetWriter(file, schema, compression="zstd") as writer:
        yield write
        flush()


FORMATS = {
    ".jsonl": _json_lines,
    ".ndjson": _json_lines,
    ".json": _json_lines,
    ".csv": _csv,
    ".parquet": _parquet,
}


def check_suffix(path: Path | str) -> None:
    if str(path) != "-" and Path(path).suffix.lower() not in FORMATS:
        raise MoodvaneError(f"{path}: end the name in .jsonl, .csv or .parquet to choose a format")


@contextmanager
def whole_file(path: Path | str) -> Iterator[IO[bytes]]:
    """A file that takes its name only once it is complete, so a failure spoils no older one."""
    target = Path(path).resolve()
    if target.is_dir():
        raise MoodvaneError(f"{path} is a folder: name a file")
    target.parent.mkdir(parents=True, exist_ok=True)
    part = target.with_name(f"{target.name}.part")
    try:
        with part.open("wb") as file:
            yield file
        part.replace(target)
    finally:
        part.unlink(missing_ok=True)


@contextmanager
def open_writer(path: Path | str, row_type: type[Struct]) -> Iterator[Write]:
    """A function that adds rows to the file. The suffix chooses the format; "-" is the console."""
    check_suffix(path)
    if str(path) == "-":
        with _json_lines(sys.stdout.buffer, row_type) as write:
            yield write
    else:
        with whole_file(path) as file, FORMATS[Path(path).suffix.lower()](file, row_type) as write:
            yield write


def post_writer(path: Path | str) -> AbstractContextManager[Write]:
    return open_writer(path, ScoredPost)
