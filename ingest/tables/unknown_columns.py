"""Gives fields to the columns whose names are unknown, where their values leave no doubt."""

from collections.abc import Iterable

from ..formats.ids import author_in_link
from .by_values import LINK_FIELDS, Column, author_field, link_field, own_id
from .columns import Row
from .identity import is_row_number
from .names import OTHER_NAMES, SUITS, simple
from .unused_columns import guess_fields


class UnknownColumns:
    """Adds to `fields` what values make sure of. It leaves alone the fields that are `fixed`."""

    def __init__(
        self, columns: Row, sample: list[Row], fields: dict[str, int], fixed: set[str]
    ) -> None:
        self._sample, self._fields, self._fixed = sample, fields, fixed
        self._all = [Column(name, index, sample) for index, name in enumerate(columns)]
        self._texts = [row[fields["text"]] for row in sample]
        # The fields that were found, and whether the id among them is only likely.
        self.found: list[str] = []
        self.doubtful_id = False

    def find_id(self, times: Iterable[float | None]) -> bool:
        """Takes long ids for the rows' own, unless a named column holds better ones."""
        if "id" in self._fixed or not self._sample:
            return False
        named = self._all[self._fields["id"]] if self._first("id") else None
        shared = named and not named.identifies(self._texts) and named.ids
        linked = (cell for field in LINK_FIELDS for cell in self._first(field))
        numbered = named and all(map(is_row_number, named.filled))
        if named and not shared and (not numbered or any(map(is_row_number, linked))):
            return False
        links = [self._all[self._fields[f]] for f in ("url", "bid") if f in self._fields]
        index, proven = own_id(self._unused() + links, self._texts, times)
        if index < 0 and not named:
            # Ids that a spreadsheet rounded identify nothing, but still show the year.
            rounded = [one for one in self._unknown() if one.is_rounded and not one.hint]
            index = rounded[0].index if len(rounded) == 1 else -1
        if index < 0 or (named and not proven):
            return False
        if named and shared:
            self._fields.setdefault("conversation_id", named.index)
        self._take("id", index)
        self.doubtful_id = not proven
        return True

    def find_others(self) -> None:
        """Finds the column of each post's own link, those of its parents, and of its author."""
        telling = any(one.has_links for one in self._all) or any(one.ids for one in self._unknown())
        own = self._all[self._fields["id"]].ids if telling and "id" in self._fields else []
        if not own:
            return
        for column in self._all:
            if self._is_missing("url") and column.has_links and column.ids == own:
                self._fields["url"] = column.index
        links = self._all[self._fields["url"]].cells if "url" in self._fields else []
        authors = list(map(author_in_link, links))
        claims: dict[str, list[Column]] = {}
        for column in self._unknown():
            field, sure = link_field(column, own, self._texts)
            claims.setdefault(field if sure else author_field(column, authors), []).append(column)
        for field, (first, *others) in claims.items():
            agreed = all(one.ids == first.ids for one in others)
            if field and agreed and self._is_missing(field):
                self._take(field, first.index)

    def left_unused(self, read: list[int]) -> dict[str, str]:
        """From each column that is not `read` but may matter, to the field that it might be."""
        used = {field: self._all[at] for field, at in self._fields.items() if self._first(field)}
        if self.doubtful_id:
            del used["id"]
        unused = [column for column in self._unused() if column.index not in read]
        guesses = guess_fields(unused, used, self._texts)
        return {column: field for column, field in guesses.items() if field not in self._fixed}

    def _take(self, field: str, index: int) -> None:
        self._fields[field] = index
        self.found.append(field)

    def _is_missing(self, field: str) -> bool:
        return field not in self._fixed and not self._first(field)

    def _first(self, field: str) -> list[str]:
        return self._all[self._fields[field]].first if field in self._fields else []

    def _unused(self) -> list[Column]:
        return [column for column in self._all if column.index not in self._fields.values()]

    def _unknown(self) -> list[Column]:
        unknown = (column for column in self._unused() if simple(column.name) not in SUITS)
        return [column for column in unknown if simple(column.name) not in OTHER_NAMES]
