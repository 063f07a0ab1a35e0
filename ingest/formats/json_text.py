"""Cuts JSON text into records, each with the number of its first line."""

import json
import re
from collections.abc import Callable, Iterator
from typing import Any

import msgspec

from ...core.errors import MoodvaneError
from ..batch import RowError
from ..limits import MAX_DOCUMENT_BYTES

Piece = tuple[int, str]

NOT_JSON = "not valid JSON, or cut off"

# Comments and code fences, and the assignment that opens each file of X's account archive.
_PREAMBLE = re.compile(r"(?:\s*(?://|```).*\n)*\s*(?:window\.[\w.]+ *= *)?")
_OPENING = re.compile(r"""\{\s*["}]|\[\s*[{\[\]]""")
_WHOLE_LINE = re.compile(r'^\{ ?".*\},?\s*$', re.MULTILINE)
_BETWEEN = re.compile(r"(?:[\s,;\[\]]|```)*")
_SURROGATE = re.compile(r"(\\\\|\\ud[89ab]..\\ud[c-f]..)|\\ud[89a-f]..", re.IGNORECASE)
_LENIENT = json.JSONDecoder(strict=False)
_BLOCK = 1 << 20


def _start(head: str) -> int:
    found = _PREAMBLE.match(head)
    return found.end() if found else 0


def json_kind(head: str) -> str:
    """Whether a file that begins so is JSON "lines", a JSON "document", or neither."""
    lines = head[_start(head) :].split("\n", 6)[:6]
    opens = _OPENING.match("\n".join(lines))
    # The first line may be cut, but then it doesn't end by opening something.
    spread = opens and (lines[0].startswith("[") or lines[0].rstrip().endswith(("{", "[")))
    if not spread and any(_WHOLE_LINE.match(line) for line in lines[:-1]):
        return "lines"
    return "document" if opens else ""


def parse(text: str) -> Any:
    try:
        try:
            return msgspec.json.decode(text)
        except msgspec.DecodeError:
            # Python writes NaN, and a text cut short may end in half an emoji.
            mended = _SURROGATE.sub(lambda found: found[1] or "\ufffd", text)
            return _LENIENT.decode(mended.strip("\ufeff, \r\n"))
    except ValueError:
        raise RowError(NOT_JSON) from None


def document_pieces(read: Callable[[int], str]) -> Iterator[list[Piece]]:
    """The values of a file, and the items of those that are arrays, a block at a time."""
    text = read(_BLOCK)
    at = counted = _start(text)
    line = 1 + text.count("\n", 0, at)
    pieces: list[Piece] = []
    ended = False
    while True:
        gap = _BETWEEN.match(text, at)
        at = gap.end() if gap else at
        line, counted = line + text.count("\n", counted, at), at
        end = _value_end(text, at, line, ended)
        if end > at:
            pieces.append((line, text[at:end]))
            at = end
            continue
        yield pieces
        if ended:
            return
        if len(text) - at > MAX_DOCUMENT_BYTES:
            raise MoodvaneError(
                f"line {line}: one JSON value is longer than {MAX_DOCUMENT_BYTES:,} characters: "
                "save the posts as an array, or one to a line"
            )
        # Reading as much again as is held keeps the work on one huge value linear.
        more = read(max(_BLOCK, len(text) - at))
        kept = max(at - 80, 0)  # with the indent of the value's line
        text, at, counted, pieces, ended = text[kept:] + more, at - kept, at - kept, [], not more


def _value_end(text: str, at: int, line: int, ended: bool) -> int:
    """Where the value at `at` ends, even if it is broken; `at` itself if more text is needed."""
    try:
        return _LENIENT.raw_decode(text, at)[1]
    except json.JSONDecodeError as error:
        cut = error.msg.startswith("Unterminated") or len(text[error.pos :].strip()) < 8
        problem = error.msg
    except (RecursionError, ValueError):
        cut, problem = False, "too deeply nested, or a huge number"
    if cut:
        return len(text) if ended else at
    # The next value starts a line with the same indent.
    indent = text[text.rfind("\n", 0, at) + 1 : at]
    if not indent.strip():
        following = text.find(f"\n{indent}{{", at)
        return following if following > 0 else len(text) if ended else at
    raise MoodvaneError(f"line {line}: not valid JSON: {problem}")
