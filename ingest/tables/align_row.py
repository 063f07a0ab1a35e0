"""Fits a row that is wider or narrower than its header.

Crawlers gain and lose columns between versions, and append to the same file. The cells that are
extra or missing are taken to be in one place: where the rest look most like their columns.
"""

import re
from collections import Counter
from functools import cached_property

from .columns import Row

_SHAPE = re.compile(
    r"[\ufeff\s]*(?:(?P<empty>$)|(?P<id>\d{12,}\s*$)|(?P<number>\d+\s*$)"
    r"|(?P<time>\d{1,4}[-/.年月]\d|\w{3} \w{3} \d\d )|(?P<link>\W{0,2}http))"
)
_EXPECTED = {"id": "id", "time": "time", "likes": "number", "reposts": "number"}


def _shape(cell: str) -> str:
    found = _SHAPE.match(cell)
    if found and found.lastgroup == "time" and len(cell) > 40:
        return "words"
    return (found and found.lastgroup) or "words"


class Aligner:
    """Fits rows to a header, going by the rows that already fit it."""

    def __init__(self, width: int, rows: list[Row], fields: dict[str, int], separator: str) -> None:
        self._width, self._text, self._separator = width, fields["text"], separator
        self._rows, self._fields = [row for row in rows if len(row) == width], fields

    @cached_property
    def _shares(self) -> list[dict[str, float]]:
        """For each column, the share of its cells that have each shape. Some columns count more."""
        counts = (Counter(_shape(row[index]) for row in self._rows) for index in range(self._width))
        shares = [{shape: n / len(self._rows) for shape, n in seen.items()} for seen in counts]
        for field, index in self._fields.items():
            if field in _EXPECTED:
                known = shares[index] or {_EXPECTED[field]: 1}
                shares[index] = {shape: 3 * share for shape, share in known.items()}
        # A post may be no more than a date, a link or a number.
        shares[self._text] = {"words": 3, "time": 2, "link": 2, "number": 1, "empty": 1}
        return shares

    def fit(self, row: Row) -> tuple[Row, Row]:
        """The row at the header's width, and the cells that were dropped from it."""
        extra = len(row) - self._width
        if extra > 0 and not "".join(row[self._width :]).strip() and self._text == self._width - 1:
            return row[: self._width], []
        shapes = [_shape(cell) for cell in row]
        shared = min(len(row), self._width)
        from_left = [self._shares[i].get(shapes[i], 0) for i in range(shared)]
        from_right = [self._shares[i].get(shapes[i], 0) for i in range(-shared, 0)]
        # Move the break leftwards from the end, which wins a tie.
        best, gain, place = 0.0, 0.0, shared
        at_text = 0.0
        for index in reversed(range(shared)):
            gain += from_right[index] - from_left[index]
            if index == self._text + 1:
                at_text = gain
            if gain > best + 0.5:
                best, place = gain, index
        if extra < 0:
            return row[:place] + [""] * -extra + row[place:], []
        after = self._text + 1
        split_text = place == after or (best > 0 and at_text > best - 0.5 and after < shared)
        if split_text and "words" in shapes[after : after + extra]:
            # The text held separators, and was not quoted.
            text = self._separator.join(row[self._text : after + extra])
            return [*row[: self._text], text, *row[after + extra :]], []
        return row[:place] + row[place + extra :], row[place : place + extra]
