"""Text to words. Training and serving both cut text here."""

import re
from collections.abc import Callable
from functools import cache

from ..core.text import HAN, fold

MAX_WORDS = 256

# Handles and links shrink to a mark: they carry no sentiment, and must stay out of vocabularies.
_HANDLE = re.compile(r"@[\w-]+")
_LINK = re.compile(r"https?(?::[!-\x7f]*|(?![a-z]))")
_BARE_LINK = re.compile(r"(?:www\.|pic\.twitter\.com/|t\.cn/)[!-\x7f]+")
_WORD = re.compile(
    r" ?+("
    r"[a-z0-9]++(?:'[a-z]++|[\u00df-\u024f][a-z\u00df-\u024f]*+)?"
    r"|[.!?]++"
    rf"|[{HAN}]++"
    r"|[:;=]['-]?(?:[()]|[dpos/|\]](?![a-z0-9]))|</?3"  # :-) and <3
    rf"|\[[a-z0-9{HAN}]{{1,8}}\]"  # Weibo's emoticons, such as [怒]
    rf"|[^\W_{HAN}]++"
    r"|[^\s\u200b-\u200f\ufe0f\ud800-\udfff\U0001f3fb-\U0001f3ff\x00-\x1f]"
    r")"
)
has_han = re.compile(f"[{HAN}]").search


@cache
def _segmenter() -> Callable[[str, bool], list[str]]:
    # Its dictionary takes a moment to load, which English never has to wait for.
    import rjieba

    return rjieba.cut


def plain(text: str) -> str:
    """The text with `@` for each handle and `url` for each link."""
    if "http" in text:
        text = _LINK.sub(" url ", text)
    if "/" in text or "www." in text:
        text = _BARE_LINK.sub(" url ", text)
    return _HANDLE.sub("@ ", text) if "@" in text else text


def words(text: str) -> list[str]:
    """Folded words, emoji, emoticons and punctuation. Chinese is cut with jieba's dictionary."""
    text = plain(fold(text))
    pieces: list[str] = _WORD.findall(text)
    if not text.isascii() and has_han(text):
        cut, runs, pieces = _segmenter(), pieces, []
        for run in runs:
            if len(run) > 1 and "\u3400" <= run < "\ua000":
                pieces += cut(run, False)
            else:
                pieces.append(run)
            if len(pieces) >= MAX_WORDS:
                break
    del pieces[MAX_WORDS:]
    return pieces
