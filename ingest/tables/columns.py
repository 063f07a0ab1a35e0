"""Works out which column holds which field."""

import re
from collections.abc import Sequence

from ...core.errors import MoodvaneError
from ..formats.ids import clean_id, lost_digits
from .names import COMMENT_NAMES, NAMES, simple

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
    places: dict[str, list[int]] = {}
    for index, column in enumerate(columns):
        places.setdefault(simple(column), []).append(index)
    mapped = {
        field_named(field): places.get(simple(column), [])[:1] if column else []
        for field, column in mapping.items()
    }
    taken = {index for indexes in mapped.values() for index in indexes}
    found = {
        field: [index for name in names for index in places.get(name, ()) if index not in taken]
        for field, names in NAMES.items()
    }
    return {field: indexes for field, indexes in (found | mapped).items() if indexes}


def choose(columns: Row, sample: list[Row], mapping: dict[str, str]) -> dict[str, int]:
    """One column for each field that has one. A column serves only the first field it suits."""
    options = candidates(columns, mapping)
    chosen: dict[str, int] = {}
    for field, indexes in options.items():
        free = [index for index in indexes if index not in chosen.values()]
        if field == "id" and "id" not in mapping and "text" in chosen:
            free = [index for index in free if not _repeats(sample, index, chosen["text"])]
        filled = [index for index in free if any(row[index].strip() for row in sample)]
        if free:
            chosen[field] = (filled or free)[0]
    return chosen


def are_comments(columns: Row) -> bool:
    return not COMMENT_NAMES.isdisjoint(map(simple, columns))


def _repeats(sample: list[Row], index: int, text: int) -> bool:
    """Whether a column can't be the posts' ids, as with the id of the post that all comment on."""
    cells = ((clean_id(row[index]), row[text][:20]) for row in sample)
    posts = {(value, words) for value, words in cells if value and not lost_digits(value)}
    return len(posts) > 2 and len({value for value, _ in posts}) < 0.7 * len(posts)


def describe(columns: Row, sample: list[Row]) -> str:
    """The columns, each with a value, for a message that asks for --map."""
    lines = []
    for index, column in enumerate(columns[:100]):
        value = next((row[index].strip() for row in sample if row[index].strip()), "")
        lines.append(f"  {column[:40]!r}: {value[:50]!r}{'...' if len(value) > 50 else ''}")
    return "Its columns, each with its first value:\n" + "\n".join(lines)


def wordiest(columns: Row, sample: list[Row]) -> str:
    """The column that is most likely to be the text."""

    def letters(index: int) -> int:
        return sum(len(_NOT_PROSE.sub("", value)) for value in {row[index] for row in sample[:100]})

    name = columns[max(range(len(columns)), key=letters)] if sample and columns else ""
    return name if name.isprintable() and 0 < len(name) <= 40 else "COLUMN"
