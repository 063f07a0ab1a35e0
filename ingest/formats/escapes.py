r"""Reads texts that Python or R saved as escapes: b'\xf0\x9f', \u8fd9 and <U+8FD9>."""

import re
from collections.abc import Sequence

_BYTES_LITERAL = re.compile(r"""b(['"])(.*?)\1?""", re.DOTALL)
_ESCAPE = re.compile(
    r"""((?:\\x[0-9a-fA-F]{2})+)|\\(?:u([0-9a-fA-F]{4})|U(000[0-9a-fA-F]{5})|([nrt'"\\]))"""
)
_NOT_ASCII_ESCAPE = re.compile(
    r"\\(?:u(?!00[0-7])[0-9a-fA-F]{4}|U000[0-9a-fA-F]{5}|x[c-f].\\x[89ab])"
)
_CONTROLS = {"n": "\n", "r": "", "t": "\t"}
# R writes a byte as <f0>. Those that follow it may come as <U+009F>, or as Latin-1 letters.
_R_BYTES = re.compile(
    r"(?:<[c-f][0-9a-f]>(?:<[89ab][0-9a-f]>|<U\+00[89AB][0-9A-F]>|[\x80-\xbf])+)+"
)
_R_BYTE = re.compile(r"<(?:U\+00)?(..)>|(.)")
_R_CHARACTER = re.compile(r"<U\+((?:000[0-9A-F]|0010)?[0-9A-F]{4})>")
_SURROGATE = re.compile("[\ud800-\udfff]")


def are_escaped(texts: Sequence[str]) -> bool:
    r"""Whether a file's texts are saved with escapes, so that \n in any is a line break."""
    if any("\n" in text for text in texts):
        return False
    return any(map(_shows_escapes, texts)) or sum("\\n" in text for text in texts) >= 3


def unescaped(text: str, escaped: bool = False) -> str:
    """The text with its characters for their escapes. Other backslashes stay, unless `escaped`."""
    if "<" in text:
        text = _joined(_R_CHARACTER.sub(_r_character, _R_BYTES.sub(_r_bytes, text)))
    literal = text[:1] == "b" and text.isascii() and _BYTES_LITERAL.fullmatch(text)
    # One that was cut short has no closing quote.
    if literal and (text[-1] == text[1] or "\\x" in text):
        text, escaped = literal[2], True
    if "\\" in text and (escaped or _shows_escapes(text)):
        text = _joined(_ESCAPE.sub(_character, text))
    return text


def _shows_escapes(text: str) -> bool:
    return text.isascii() and _NOT_ASCII_ESCAPE.search(text) is not None


def _character(found: re.Match[str]) -> str:
    if found[1]:
        data = bytes.fromhex(found[1].replace("\\x", ""))
        # Python's repr writes a no-break space as \xa0.
        return data.decode("latin-1") if len(data) == 1 else _utf8(data)
    if code := found[2] or found[3]:
        return chr(int(code, 16))
    return _CONTROLS.get(found[4], found[4])


def _r_bytes(found: re.Match[str]) -> str:
    pieces = _R_BYTE.findall(found[0])
    return _utf8(bytes(int(digits, 16) if digits else ord(letter) for digits, letter in pieces))


def _r_character(found: re.Match[str]) -> str:
    return chr(int(found[1], 16))


def _utf8(data: bytes) -> str:
    try:
        # R encodes each half of an emoji's surrogate pair by itself.
        return data.decode("utf-8", "surrogatepass")
    except UnicodeDecodeError:
        return data.decode("utf-8", "replace")


def _joined(text: str) -> str:
    """The text with each surrogate pair as one character, and U+FFFD for half of one."""
    if not _SURROGATE.search(text):
        return text
    return text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
