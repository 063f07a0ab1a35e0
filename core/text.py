"""What a post's text holds: its own words, a repost chain and hashtags."""

import re
import unicodedata
from collections.abc import Callable
from functools import cache

HAN = "\u3400-\u4dbf\u4e00-\u9fff"

_HOP = re.compile(r"// ?@[^\s:：/@]{1,30}\s?[:：]|//@|^RT @\w+:?")
# A Weibo tag is closed by a second mark. In "#one #two" and "#one#two" that mark opens the next.
_HASHTAG = re.compile(
    rf"#(?=[^#\n]{{0,60}}[{HAN}])([^\s#](?:[^#\n]{{0,58}}[^\s#])?)#"
    r"|#([a-z]\w{0,59}(?: \w{1,20}){0,2})#(?![a-z_])"
    r"|(?<![&/])#(\w*[^\W\d]\w*)"
)


@cache
def _to_simplified() -> Callable[[str], str]:
    from opencc import OpenCC

    return OpenCC("t2s").convert


class _Folded(dict[int, str]):
    """One character at a time, so that a word folds the same alone as inside a sentence."""

    def __missing__(self, code: int) -> str:
        folded = unicodedata.normalize("NFKC", chr(code)).casefold()
        if "\u3400" <= folded < "\ua000":
            folded = _to_simplified()(_to_simplified()(folded))
        self[code] = folded
        return folded


_FOLDED = _Folded({ord("’"): "'"})


def fold(text: str) -> str:
    """The text without differences of case, width and traditional script."""
    if text.isascii():
        return text.lower()
    return unicodedata.normalize("NFC", text.translate(_FOLDED))


def hops(text: str) -> list[str]:
    """The author's own words, then those of each post in the repost chain, nearest first."""
    chained = "//@" in text or "// @" in text or text.startswith("RT @")
    return _HOP.split(text) if chained else [text]


def own_words(text: str) -> str:
    return hops(text)[0]


def hashtags(text: str) -> list[str]:
    """The distinct `#tag` and `#话题#` hashtags in order, folded and without their marks."""
    return list(dict.fromkeys("".join(groups) for groups in _HASHTAG.findall(fold(text))))


def printable(text: str) -> str:
    """One line that is safe in a terminal: a space stands for each control character."""
    return "".join(letter if letter.isprintable() else " " for letter in text)
