"""Puts a row's text together from its columns: the fullest version, below its title."""

import re

from ..formats.escapes import are_escaped, unescaped
from ..formats.markup import plain_text
from ..formats.x_v1 import RETWEET
from .columns import Row

# What tools write where a post has no title, or no longer a body.
_PLACEHOLDERS = frozenset(
    ["comment", "[deleted]", "[removed]", "nan", "na", "none", "null", "无标题"]
)
_MENTIONS = re.compile(r"(?:RT @\w+: ?)?(?:@\w+ )*")
_CUT = re.compile(r"(?:…|\.\.\.) ?(?:https://t\.co/\w+|全文|展开)?\s*$")
# Two versions of a text are known by this many of their first characters.
_OPENING = 40


class TextColumns:
    """Reads the texts of one table.

    `others` are columns that are named as texts too, and `unused` those that nothing reads.
    """

    def __init__(
        self,
        sample: list[Row],
        fields: dict[str, int],
        others: list[int],
        unused: list[int],
        escaped: bool,
    ) -> None:
        self._text, self.title = fields["text"], fields.get("title", -1)
        self._escaped = escaped or are_escaped([row[self._text] for row in sample])
        cut = [row for row in sample if _is_cut(row[self._text])]
        self._named = others
        self.others = others + [
            index
            for index in unused
            if index not in others and any(self._continues(row, index) for row in cut)
        ]
        # A title that stands over many texts is that of the post which they answer.
        titled = {(row[self.title], row[self._text]) for row in sample if self._title(row)}
        self.shared_titles = len(titled) > 2 * len({title for title, _ in titled})

    def plain(self, cell: str) -> str:
        return plain_text(unescaped(cell, self._escaped))

    def body(self, row: Row) -> str:
        """The fullest version of the text. A column with another text stands in for none."""
        text = self.plain(row[self._text])
        for index in self.others:
            if len(row[index]) > len(text):
                other = self.plain(row[index])
                named = index in self._named
                if _is_fuller(other, text) and (named or _is_cut(text)) if text else named:
                    marked = None if RETWEET.match(other) else RETWEET.match(text)
                    text = marked[0] + other if marked else other
        return text

    def title_of(self, row: Row) -> str:
        return self.plain(title) if (title := self._title(row)) else ""

    def _title(self, row: Row) -> str:
        title = row[self.title].strip()
        return "" if title.lower() in _PLACEHOLDERS else title

    def _continues(self, row: Row, index: int) -> bool:
        text = row[self._text]
        return len(row[index]) > len(text) > _OPENING and row[index].startswith(text[:_OPENING])


def under_title(title: str, body: str) -> str:
    """The title and then the body, unless one repeats the other."""
    if body.lower() in _PLACEHOLDERS or body in title:
        return title
    return body if body.startswith(_CUT.sub("", title)) else f"{title}\n{body}"


def _is_cut(text: str) -> bool:
    return _CUT.search(text[-40:]) is not None


def _is_fuller(other: str, text: str) -> bool:
    # The long version of a tweet lacks the handles that it answers.
    opening = _CUT.sub("", _MENTIONS.sub("", text, count=1)[:_OPENING])
    return len(other) > len(text) and bool(opening) and opening in other[: len(text)]
