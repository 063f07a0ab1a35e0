"""Works out which column holds which field."""

import re
import shlex
from collections.abc import Sequence

from ...core.errors import MoodvaneError
from ..formats.ids import clean_id, lost_digits
from .names import COMMENT_NAMES, NAMES, POST_ID_NAMES, SUITS, simple

Row = list[str]

# Other names that --map accepts for a field.
_SPELLINGS = {"created_at": "time", "date": "time", "user": "author", "parent": "parent_id"}
_NOT_PROSE = re.compile(r"https?://\S+|[\W\d_]")


def field_named(name: str) -> str:
    field = _SPELLINGS.get(name.lower(), name.lower())
    if field not in NAMES:
        raise MoodvaneError(f"--map knows no field {name!r}. It takes: {', '.join(NAMES)}")
    return field


def candidates(columns: Sequence[str], mapping: dict[str, str]) -> dict[str, list[int]]:
    """For each field, the columns whose names suit it, best first. A mapped field has only its."""
    names = list(map(simple, columns))
    mapped = {
        field_named(field): [names.index(simple(column))]
        if column and simple(column) in names
        else []
        for field, column in mapping.items()
    }
    taken = {index for indexes in mapped.values() for index in indexes}
    ranked = sorted(
        (rank, index, field)
        for index, name in enumerate(names)
        for field, rank in SUITS.get(name, ())
        if index not in taken and field not in mapped
    )
    found: dict[str, list[int]] = {field: indexes for field, indexes in mapped.items() if indexes}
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
            free = [index for index in free if not _are_counts(sample, index)]
        if field == "id" and field not in mapped and "text" in chosen:
            free = _id_columns(columns, sample, free, chosen["text"])
        filled = [index for index in free if any(row[index].strip() for row in sample)]
        if free:
            chosen[field] = (filled or free)[0]
    return chosen


def _are_counts(sample: list[Row], index: int) -> bool:
    """A column called 评论 or "tweets" may hold texts, or how many there are."""
    cells = [row[index].strip() for row in sample[:100] if row[index].strip()]
    return len(cells) > 2 and all(map(str.isdigit, cells))


def _id_columns(columns: Row, sample: list[Row], indexes: list[int], text: int) -> list[int]:
    """Those that can be the rows' own ids, and not the id of a post that several comment on."""

    def distinctness(index: int) -> float:
        cells = ((clean_id(row[index]), row[text][:20]) for row in sample[:200])
        posts = {(value, words) for value, words in cells if value and not lost_digits(value)}
        return round((len({value for value, _ in posts}) + 1) / (len(posts) + 1), 1)

    if simple(columns[text]) in COMMENT_NAMES:
        indexes = [index for index in indexes if simple(columns[index]) not in POST_ID_NAMES]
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
    return "Its columns, each with its first value:\n" + "\n".join(lines)


def wordiest(columns: Row, sample: list[Row]) -> str:
    """The column that is most likely to be the text, as it would be typed."""

    def letters(index: int) -> int:
        return sum(len(_NOT_PROSE.sub("", value)) for value in {row[index] for row in sample[:100]})

    name = columns[max(range(len(columns)), key=letters)] if sample and columns else ""
    if not name.isprintable() or not 0 < len(name) <= 40:
        return "COLUMN"
    return name if name.isidentifier() else shlex.quote(name)
