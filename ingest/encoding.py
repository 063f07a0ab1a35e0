"""Names a file's encoding."""

import codecs
import re

import chardet

from ..core.errors import MoodvaneError
from .batch import NotPosts
from .reading import ReadState

# What Excel and crawlers save in. Among these few, even a short file is told reliably.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("gb18030", "big5hkscs", "cp932", "cp949", "cp1251", "cp1252"),
)
_NOT_ASCII = re.compile(rb"[\x80-\xff]")
# One bad byte in what chardet sees rules out the right answer, so it is shown little.
_WINDOW = 4096
_LEAST_CONFIDENCE = 0.01
# English in UTF-8 with an early bad byte passes for Windows-1252, which would garble every emoji.
_UTF8 = re.compile(rb"[\xc2\xc3][\x80-\xbf]|[\xe0-\xf4][\x80-\xbf]{2}")


def encoding_of(head: bytes, reading: ReadState) -> str:
    name = reading.options.encoding or _detect(head)
    try:
        b"".decode(name) or "a".encode(name)
    except (LookupError, ValueError):
        raise MoodvaneError(f"unknown encoding {name!r}: give one such as utf-8 or gbk") from None
    name = codecs.lookup(name).name
    # What is ASCII so far is UTF-8.
    reading.findings.encoding = "utf-8" if name in ("ascii", "utf-8-sig") else name
    return "utf-8-sig" if reading.findings.encoding == "utf-8" else name


def _detect(head: bytes) -> str:
    telling = None if head.isascii() else _NOT_ASCII.search(head)
    start = max(telling.start() - 200, 0) // 4 * 4 if telling else 0
    found = chardet.detect(
        head[start:], max_bytes=_WINDOW, include_encodings=_ENCODINGS, no_match_encoding=None
    )
    garbled = found["encoding"] == "Windows-1252" and len(_UTF8.findall(head)) > 2
    if found["encoding"] and found["confidence"] >= _LEAST_CONFIDENCE and not garbled:
        return found["encoding"]
    error = MoodvaneError if found["encoding"] or found["mime_type"] is None else NotPosts
    raise error("can't tell its encoding: give --encoding, such as utf-8 or gbk")
