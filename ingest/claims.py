"""Keeps rows apart whose ids can't: row numbers, rounded ids, or no id at all.

The files of one replay, or of one followed folder, share one Claims.
"""

from collections import OrderedDict
from collections.abc import Mapping

from xxhash import xxh3_64_hexdigest

from ..core.durations import MINUTE
from ..core.post import Post, post_key

MAX_IDS = 500_000
# Of posts with no id, only the latest are remembered.
MAX_CONTENTS = 200_000
_ID, _CONTENT = "id ", "content "


class Claims:
    """Remembers which post first came under each doubtful id, and when each id-less one did."""

    def __init__(self, saved: Mapping[str, str] | None = None) -> None:
        """Goes on from what was `saved`, if that is given, and then notes what there is to save."""
        entries = (saved or {}).items()
        self._ids = {key: value for key, value in entries if key.startswith(_ID)}
        self._contents = OrderedDict(entry for entry in entries if entry[0].startswith(_CONTENT))
        self._unsaved: dict[str, str] | None = None if saved is None else {}

    def owns(self, post_id: str, content: str) -> bool:
        """Whether the post with this content is the first to have come under this id."""
        key, digest = _ID + post_id, xxh3_64_hexdigest(content.encode(errors="replace"))
        if key not in self._ids and len(self._ids) < MAX_IDS:
            self._ids[key] = self._note(key, digest)
        return self._ids.get(key, digest) == digest

    def tell_apart(self, post: Post, table: str = "", cell: str = "", timed: bool = True) -> None:
        """Sets `repeat` on an id-less post that only looks like an earlier one.

        It is another post if it is `timed` exactly and minutes away, or if the same `table` gave
        the earlier one another id `cell`.
        """
        if post.repeat or not post.created_at or not (post.author or cell):
            return
        key, minute = _CONTENT + post_key(post).hex(), int(post.created_at.timestamp() // MINUTE)
        first = self._first(key, f"{minute} {table} {cell}")
        first_minute, first_table, first_cell = first.split(" ", 2)
        if cell != first_cell and table == first_table and cell and first_cell:
            post.repeat = cell
        elif timed and abs(minute - int(first_minute)) > 1:
            # Two crawls may date one repeat either side of a minute's end.
            near = (m for m in (minute, minute - 1, minute + 1) if f"{key} {m}" in self._contents)
            post.repeat = str(next(near, minute))
            self._first(f"{key} {post.repeat}", "seen")

    def unsaved(self) -> dict[str, str]:
        """The entries that have changed since the last call. An empty value is one that went."""
        changes, self._unsaved = self._unsaved or {}, {}
        return changes

    def _first(self, key: str, value: str) -> str:
        if key not in self._contents:
            self._contents[key] = self._note(key, value)
            if len(self._contents) > MAX_CONTENTS:
                self._note(self._contents.popitem(last=False)[0], "")
        return self._contents[key]

    def _note(self, key: str, value: str) -> str:
        if self._unsaved is not None:
            self._unsaved[key] = value
        return value
