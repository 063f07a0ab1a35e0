"""Keeps ids that can't be trusted from merging different posts, or linking unrelated ones."""

from xxhash import xxh3_64_intdigest

from ..formats.ids import clean_id, linked_id, lost_digits
from ..reading import ReadState
from .columns import Row

_MAX_OWNERS = 1_000_000
# Shorter ids may be row numbers, which start again in the next file.
_ROW_NUMBER_DIGITS = 7


class Identity:
    def __init__(
        self, sample: list[Row], fields: dict[str, int], reading: ReadState, own: bool
    ) -> None:
        self._reading, self._own = reading, own
        self._shared: set[str] = set()
        self._rounded = False
        ids = [clean_id(row[fields["id"]]) or "" for row in sample] if "id" in fields else []
        # Most tools write 0 for no parent.
        self._nobody = "" if own or "0" in ids else "0"
        for post_id, row in zip(ids, sample, strict=False):
            self._claim(post_id, row[fields["text"]])
        # Any one id may end in zeros by chance, but not all of them.
        long = {post_id for post_id in ids if len(post_id) > 15 and post_id.isdigit()}
        lost = [lost_digits(post_id) for post_id in long]
        self._rounded = not own and all(lost) and (sum(lost) >= 6 or bool(self._shared & long))

    def _claim(self, post_id: str, text: str) -> bool:
        """Whether no other post has this id. Only doubtful ids are remembered."""
        doubtful = post_id.isdigit() and (
            len(post_id) <= _ROW_NUMBER_DIGITS or (post_id[-1] == "0" and lost_digits(post_id))
        )
        if self._own or not doubtful:
            return True
        owners, digest = self._reading.id_owners, xxh3_64_intdigest(text.strip()[:20].encode())
        if len(owners) < _MAX_OWNERS:
            owners.setdefault(post_id, digest)
        if owners.get(post_id, digest) == digest:
            return True
        self._shared.add(post_id)
        return False

    def _whole(self, cell: str) -> str | None:
        value = clean_id(cell)
        return None if value and self._rounded and lost_digits(value) else value

    def post(self, cell: str, text: str, link: str) -> str:
        """A row's id. If that is damaged: the id in its link, or none."""
        value = self._whole(cell)
        if value is None or not self._claim(value, text):
            return self._recover(cell, link)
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
