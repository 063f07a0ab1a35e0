"""Cuts a table into pages. A cursor holds the period, so that a live one stands still meanwhile."""

from itertools import chain, islice
from typing import Any

from ..analysis.questions import Question
from ..analysis.scope import Scope
from ..core.errors import ParameterError

# Every table but `posts` is read from its start for each page.
MAX_SKIPPED = 2_000_000
MAX_SECONDS = 1e10


def page(
    question: Question, scope: Scope, size: int, cursor: str | None
) -> tuple[list[Any], str | None]:
    """Up to `size` rows from the cursor on, and the cursor of the next page if there is one."""
    start, end, skipped = _read(cursor) if cursor else (*scope.period, 0)
    every = chain.from_iterable(question.ask(scope.within(start, end)))
    rows = list(islice(every, skipped, skipped + size + 1))
    if len(rows) <= size:
        return rows, None
    following, skipped = rows.pop(), skipped + size
    # Posts are in order of time, so the next page starts at its own and skips only their equals.
    if question.name == "posts" and (time := following.created_at.timestamp()) > start:
        start, skipped = time, sum(row.created_at == following.created_at for row in rows)
    return rows, f"{start!r}_{end!r}_{skipped}"


def _read(cursor: str) -> tuple[float, float, int]:
    try:
        first, last, count = cursor.split("_")
        start, end, skipped = float(first), float(last), int(count)
        if not (-MAX_SECONDS < start < end < MAX_SECONDS and skipped >= 0):
            raise ValueError(cursor)
    except ValueError:
        raise ParameterError("cursor", "give it as the page before gave it") from None
    if skipped > MAX_SKIPPED:
        raise ParameterError("cursor", f"pages end at {MAX_SKIPPED:,} rows: ask for less at once")
    return start, end, skipped
