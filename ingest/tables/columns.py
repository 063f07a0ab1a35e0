"""Works out which column holds which field."""

import re
from collections.abc import Iterable, Sequence
from itertools import islice

from ...core.errors import MoodvaneError
from ..formats.ids import clean_id, lost_digits
from .dialects import dialect_of
from .names import (
    COMMENT_NAMES,
    DESCRIPTION_NAMES,
    HOST_ID_NAMES,
    NAMES,
    POST_ID_NAMES,
    SUITS,
    simple,
)

Row = list[str]

# Other names that --map accepts for a field.
_SPELLINGS = {"created_at": "time", "date": "time", "user": "author", "parent": "parent_id"}
_NOT_PROSE = re.compile(r"https?://\S+|[\W\d_]")
_NESTED = re.compile(r"""\[?\{["']|\[["']""")


def field_named(name: str) -> str:
    field = _SPELLINGS.get(name.lower(), name.lower())
    if field not in NAMES:
        raise MoodvaneError(f"--map knows no field {name!r}. It takes: {', '.join(NAMES)}")
    return field


def find(column: str, columns: Sequence[str]) -> int | None:
    """Where the column is that a user means: by its name, by one like it, or by its number."""
    names = list(map(simple, columns))
    if column in columns:
        return columns.index(column)
    if simple(column) and simple(column) in names:
        return names.index(simple(column))
    return int(column) - 1 if column in map(str, range(1, len(columns) + 1)) else None


def candidates(columns: Sequence[str], mapping: dict[str, str]) -> dict[str, list[int]]:
    """For each field, the columns whose names suit it, best first. A mapped field has only its."""
    names = list(map(simple, columns))
    given = {
        field: name for field, name in dialect_of(columns).mapping.items() if name in (*names, "")
    }
    mapped: dict[str, int | None] = {
        field: names.index(name) if name else None for field, name in given.items()
    }
    for field, column in mapping.items():
        index = find(column, columns) if column else None
        if index is not None or not column:
            mapped = {other: at for other, at in mapped.items() if at is None or at != index}
            mapped[field_named(field)] = index
    titled = all(field in mapped or set(NAMES[field]) & set(names) for field in ("title", "time"))
    no_text = () if titled else (*DESCRIPTION_NAMES, "title")
    ranked = sorted(
        (rank, index, field)
        for index, name in enumerate(names)
        for field, rank in SUITS.get(name, ())
        if index not in mapped.values() and field not in mapped
        if field != "text" or name not in no_text
    )
    found = {field: [index] for field, index in mapped.items() if index is not None}
    for _, index, field in ranked:
        found.setdefault(field, []).append(index)
    return found


def choose(columns: Row, sample: list[Row], mapping: dict[str, str]) -> dict[str, int]:
    """One column for each field that has one. A column serves only the first field it suits."""
    options, mapped = candidates(columns, mapping), set(map(field_named, mapping))
    chosen: dict[str, int] = {}
    for field in filter(options.__contains__, NAMES):
        free = [index for index in options[field] if index not in chosen.values()]
        if field == "text" and field not in mapped:
            free = [index for index in free if not are_counts(sample, index)]
            # A title is the text only where there is no column for a body.
            free = [index for index in free if simple(columns[index]) != "title"] or free
        if field == "id" and field not in mapped and "text" in chosen:
            free = _id_columns(columns, sample, free, chosen["text"])
        if field == "conversation_id" and field not in mapped and not are_comments(columns):
            free = [index for index in free if simple(columns[index]) not in HOST_ID_NAMES]
        filled = [index for index in free if any(row[index].strip() for row in sample)]
        if free:
            chosen[field] = (filled or free)[0]
    return chosen


def are_counts(sample: list[Row], index: int) -> bool:
    """A column called 评论 or "tweets" may hold texts, or how many there are."""
    cells = [row[index].strip() for row in sample[:100] if row[index].strip()]
    return len(cells) > 2 and all(map(str.isdigit, cells))


def _id_columns(columns: Row, sample: list[Row], indexes: list[int], text: int) -> list[int]:
    """The columns that can be the rows' own ids, and not that of a post they comment on."""

    def distinctness(index: int) -> float:
        cells = ((clean_id(row[index]), row[text][:20]) for row in sample[:200])
        posts = {(value, words) for value, words in cells if value and not lost_digits(value)}
        return round((len({value for value, _ in posts}) + 1) / (len(posts) + 1), 1)

    if simple(columns[text]) in COMMENT_NAMES:
        indexes = [index for index in indexes if simple(columns[index]) not in POST_ID_NAMES]
    if are_comments(columns):
        indexes = [index for index in indexes if simple(columns[index]) not in HOST_ID_NAMES]
    shares = {index: distinctness(index) for index in indexes}
    return sorted((index for index in indexes if shares[index] > 0.5), key=lambda i: -shares[i])


def are_comments(columns: Row) -> bool:
    return not COMMENT_NAMES.isdisjoint(map(simple, columns))


def describe(columns: Row, sample: list[Row]) -> str:
    """The columns, each with a value, for a message that asks for --map."""
    lines = []
    for index, column in enumerate(columns[:100]):
        value = next((row[index].strip() for row in sample if row[index].strip()), "")
        lines.append(f"  {column[:40]!r}: {value[:50]!r}{'...' if len(value) > 50 else ''}")
    return "Its columns, each with its first value:\n" + "\n".join(lines) if lines else ""


def letters(cells: Iterable[str]) -> int:
    """How much prose some cells hold. Links, and lists or objects written out, are none."""
    prose = (cell[:2000] for cell in set(islice(cells, 100)) if not _NESTED.match(cell))
    return sum(len(_NOT_PROSE.sub("", cell)) for cell in prose)


def wordiest(columns: Row, sample: list[Row]) -> str:
    """The name, or else the number, of the column that is likeliest to be the text, if any is."""
    counts = [letters(row[index] for row in sample) for index in range(len(columns))]
    if not any(counts):
        return ""
    index = counts.index(max(counts))
    name = columns[index]
    return name if name.isprintable() and 0 < len(name) <= 60 else str(index + 1)
