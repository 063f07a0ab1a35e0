"""moodvane inspect: how files will be read."""

import argparse
from collections.abc import Iterator
from datetime import UTC, datetime

import msgspec
from tqdm import tqdm

from ..core.post import Post
from ..core.text import printable
from ..ingest.archives import Archives
from ..ingest.inspection import Inspection, inspect
from ..ingest.reading import Findings
from .options import reading_options

SHARED_FLAGS = "files json reading"
Line = tuple[str, str]

_SHOWN = 100


def run(args: argparse.Namespace) -> None:
    archives = Archives(args.files, reading_options(args))
    with tqdm(
        total=archives.size, unit="B", unit_scale=True, delay=1, leave=False, disable=None
    ) as bar:
        found = inspect(archives, bar.update)
    if args.json:
        print(msgspec.json.encode(found).decode())
        return
    sections = [*_files(found.files), list(_totals(found)), *map(_example, found.examples)]
    for section in sections:
        for name, value in section:
            if value:
                print(f"{name:<13}{printable(value)}")
        print()
    for note in found.notes:
        print(printable(note))


def _files(files: list[Findings]) -> Iterator[list[Line]]:
    """Files that are read alike are shown once."""
    alike: dict[tuple[Line, ...], list[str]] = {}
    for file in files:
        columns = ", ".join(f"{field}={column}" for field, column in file.mapping.items())
        lines = (
            ("Format", ", ".join(file.formats)),
            ("Encoding", file.encoding),
            ("Columns", columns),
            ("Zone", file.zone or "as each time gives it"),
        )
        skipped = (("Passed over", file.passed_over.partition(". ")[0]),)
        alike.setdefault(skipped if file.passed_over else lines, []).append(file.name)
    for section, names in alike.items():
        more = f" and {len(names) - 1:,} more" if len(names) > 1 else ""
        yield [("File", names[0] + more), *section]


def _totals(found: Inspection) -> Iterator[Line]:
    yield (
        "Rows",
        f"{found.read:,} read: {found.posts:,} posts ({found.distinct:,} distinct), "
        f"{found.deletes:,} deletes, {found.rejected:,} rejected, {found.ignored:,} ignored",
    )
    for row in found.rejected_examples:
        yield "Rejected", f"{found.reasons[row.reason]:,}: {row.reason} (first at {row.place})"
    if found.first and found.last:
        dates = f"; {found.date_only:,} have only a date" if found.date_only else ""
        yield "Time span", f"{_utc(found.first)} to {_utc(found.last)}{dates}"
    counts = (f"{name or 'unknown'} {count:,}" for name, count in found.platforms.items())
    yield "Platforms", ", ".join(counts)
    yield "Damaged ids", f"{found.damaged_ids:,}"
    if found.with_parent:
        share = found.parents_found / found.with_parent
        yield "Parents", f"{found.parents_found:,} of {found.with_parent:,} found ({share:.0%})"
    else:
        yield "Parents", "no post names one"


def _example(post: Post) -> list[Line]:
    name = f" ({post.author_name})" if post.author_name not in ("", post.author) else ""
    return [
        (post.kind.capitalize(), post.id or "with no id"),
        ("  time", _utc(post.created_at) if post.created_at else ""),
        ("  author", post.author + name),
        ("  parent", post.parent_id),
        ("  text", _short(post.text)),
        ("  original", _short(post.original.text) if post.original else ""),
    ]


def _short(text: str) -> str:
    return text if len(text) <= _SHOWN else f"{text[:_SHOWN]}..."


def _utc(moment: datetime) -> str:
    return f"{moment.astimezone(UTC):%Y-%m-%d %H:%M:%S} UTC"
