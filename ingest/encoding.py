"""Names a file's encoding."""

import re

import chardet

from ..core.errors import MoodvaneError
from .batch import NotPosts

# What Excel and crawlers save in. Among these few, even a short file is told reliably.
_ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "ascii"),
    *("gb18030", "big5hkscs", "cp932", "cp949", "cp1251", "cp1252"),
)
# One bad byte rules out the right answer, so chardet is shown little, and only what tells.
_ASCII_LINES = re.compile(rb"\A[\x01-\x7f]*[\r\n](?!\0)")
_UTF8_SIGN = re.compile(rb"\xf0\x9f|\xe2\x80|\xc3[\xa0-\xbf]")


def encoding_of(head: bytes) -> str:
    """The codec of a file that begins so. Raises where damage leaves that in doubt."""
    lines = _ASCII_LINES.sub(b"", head)[:4096]
    found = chardet.detect(
        lines, include_encodings=_ENCODINGS, compat_names=False, no_match_encoding=None
    )
    name = found["encoding"]
    # Windows-1252 takes nearly any bytes, those of damaged UTF-8 too.
    if not name or found["confidence"] < 0.01 or (name == "cp1252" and _UTF8_SIGN.search(head)):
        error = NotPosts if found["mime_type"] and not name else MoodvaneError
        raise error("can't tell its encoding: give --encoding, such as utf-8 or gbk")
    return "utf-8" if name in ("ascii", "utf-8-sig") else name
