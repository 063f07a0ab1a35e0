"""Keeps ids that can't be trusted from merging different posts, or linking unrelated ones."""

from collections.abc import Callable

from xxhash import xxh3_64_hexdigest

from ...core.post import Post
from ..claims import MAX_IDS
from ..formats.ids import clean_id, linked_id, lost_digits
from ..reading import ReadState
from .columns import Row

# Shorter ids may be row numbers, which start again in the next file.
_ROW_NUMBER_DIGITS = 7


def is_row_number(post_id: str) -> bool:
    return len(post_id) <= _ROW_NUMBER_DIGITS and post_id.isdigit()


class Identity:
    """Gives each row of one table its id and its parent's, where they can be trusted.

    `content` gives what tells a row's post from others. It is compared wherever an id is short or
    may be rounded, and for every id if they are all `doubtful`.
    """

    def __init__(
        self,
        sample: list[Row],
        fields: dict[str, int],
        content: Callable[[Row], str],
        reading: ReadState,
        own: bool,
        doubtful: bool,
    ) -> None:
        self._reading, self._own, self._content = reading, own, content
        self._doubtful = doubtful
        self._id = fields.get("id", -1)
        # The first row stands for the table, which may be renamed or grow.
        self._table = xxh3_64_hexdigest("".join(map(content, sample[:1])).encode(errors="replace"))
        self._shared: set[str] = set()
        ids = [clean_id(row[self._id]) or "" for row in sample]
        # Most tools write 0 for no parent.
        self._nobody = "" if own or "0" in ids else "0"
        # Any one id may end in zeros by chance, but not all of them.
        long = {post_id for post_id in ids if len(post_id) > 15 and post_id.isdigit()}
        lost = [lost_digits(post_id) for post_id in long]
        self._maybe_rounded = all(lost)
        for post_id, row in zip(ids, sample, strict=True):
            self._claim(post_id, row)
        self._rounded = not own and all(lost) and (sum(lost) >= 6 or bool(self._shared & long))

    def _claim(self, post_id: str, row: Row) -> bool:
        """Whether no other post has this id. Only doubtful ids are remembered."""
        rounded = post_id[-1:] == "0" and lost_digits(post_id) > (0 if self._maybe_rounded else 2)
        doubtful = rounded or is_row_number(post_id) or (self._doubtful and post_id)
        if self._own or not doubtful or self._reading.claims.owns(post_id, self._content(row)):
            return True
        if len(self._shared) < MAX_IDS:
            self._shared.add(post_id)
        return False

    def tell_apart(self, post: Post, row: Row, timed: bool) -> None:
        """Keeps a post that has no id from being taken for an earlier one."""
        cell = row[self._id].strip()[:40] if clean_id(row[self._id]) != "" else ""
        self._reading.claims.tell_apart(post, self._table, cell, timed)

    def _whole(self, cell: str) -> str | None:
        value = clean_id(cell)
        if value and value.startswith("http"):
            return linked_id(value) or value
        return None if value and self._rounded and lost_digits(value) else value

    def post(self, row: Row, link: str) -> str:
        """A row's id. If that is damaged: the id in its link, or none."""
        value = self._whole(row[self._id])
        if value is None or not self._claim(value, row):
            return self._recover(row[self._id], link)
        return value

    def parent(self, cell: str, link: str = "") -> str:
        if not cell:
            return linked_id(link) if "/" in link else ""
        value = self._whole(cell)
        # One crawler runs other digits on after the id.
        if value is None or value in self._shared or (link and len(value) > 20):
            return self._recover(cell, link)
        return "" if value == self._nobody else value

    def _recover(self, cell: str, link: str) -> str:
        value = linked_id(link.strip())
        # Rounding leaves the first digits, or nearly so.
        leading = "".join(filter(str.isdecimal, cell))[:3]
        if len(value) > 15 and leading and abs(int(value[:3]) - int(leading)) <= 1:
            return value
        self._reading.findings.damaged_ids += 1
        return ""
