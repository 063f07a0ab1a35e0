"""What a post's text holds: its own words, a repost chain and hashtags."""

import re
import unicodedata
from collections.abc import Callable
from functools import cache

HAN = "\u3400-\u4dbf\u4e00-\u9fff"

# Beside Unicode's format characters, such as the soft hyphen: joiners, fillers, variation marks.
_INVISIBLE = re.compile("[\u034f\u115f\u1160\u180b-\u180f\ufe00-\ufe0f\U000e0100-\U000e01ef]")
# What starts another post's words in a repost chain.
HOP = re.compile(r"// ?@[^\s:：/@]{1,30}\s?[:：]|//@|^RT @\w+:?")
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
    """Folds one character at a time, so that a word folds the same alone as in a sentence."""

    def __missing__(self, code: int) -> str:
        folded = unicodedata.normalize("NFKC", chr(code)).casefold()
        if unicodedata.category(chr(code)) == "Cf" or _INVISIBLE.match(folded):
            folded = ""
        elif "\u3400" <= folded < "\ua000":
            folded = _to_simplified()(_to_simplified()(folded))
        self[code] = folded
        return folded


class _FoldedButForCase(dict[int, str]):
    """Gives as many characters as _Folded, so that places in the two texts agree."""

    def __missing__(self, code: int) -> str:
        cased, folded = unicodedata.normalize("NFKC", chr(code)), _FOLDED[code]
        self[code] = cased if cased.lower() == folded and len(cased) == len(folded) else folded
        return self[code]


_FOLDED = _Folded({ord("’"): "'"})
_FOLDED_BUT_FOR_CASE = _FoldedButForCase()


def fold(text: str) -> str:
    """The text without invisible characters, or differences of case, width and Chinese script."""
    if text.isascii():
        return text.lower()
    return unicodedata.normalize("NFC", text.translate(_FOLDED))


def fold_keeping_case(text: str) -> str:
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", text.translate(_FOLDED_BUT_FOR_CASE))


def hops(text: str) -> list[str]:
    """The author's own words, then those of each post in the repost chain, nearest first."""
    chained = "//@" in text or "// @" in text or text.startswith("RT @")
    return HOP.split(text) if chained else [text]


def own_words(text: str) -> str:
    return hops(text)[0]


def hashtags(text: str) -> list[str]:
    """The distinct `#tag` and `#话题#` hashtags in order, folded and without their marks."""
    return list(dict.fromkeys("".join(groups) for groups in _HASHTAG.findall(fold(text))))


def hashtag_places(folded: str) -> dict[int, tuple[str, int]]:
    """From where each hashtag of a folded text starts, to the tag and where it ends."""
    return {tag.start(): ("".join(tag.groups("")), tag.end()) for tag in _HASHTAG.finditer(folded)}


def printable(text: str) -> str:
    """One line that is safe in a terminal: a space stands for each control character."""
    return "".join(letter if letter.isprintable() else " " for letter in text)
