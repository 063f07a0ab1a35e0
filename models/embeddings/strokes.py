"""The strokes of Chinese characters, and the stroke n-grams of words.

A stroke is a digit: 1 horizontal, 2 vertical, 3 falling left, 4 falling right or a dot, 5 turning.
"""

import re
from pathlib import Path

from ...core.errors import MoodvaneError

SHORTEST, LONGEST = 3, 12

# A row of Conway Stroke Data or of Rime's stroke dictionary.
_ROW = re.compile(r"^(?:U\+\w+!?\t)?(\w)[\^*]?\t([1-5|()\\hspnz]+)(?!\S)", re.MULTILINE)
_RIME_STROKES = str.maketrans("hspnz", "12345")
_CHOICE = re.compile(r"\((\d*)[\d|]*\)")


def read_strokes(path: Path) -> dict[str, str]:
    """Each character's strokes. Where the table allows several orders, the first."""
    table: dict[str, str] = {}
    for character, pattern in _ROW.findall(path.read_text("utf-8-sig", errors="replace")):
        table.setdefault(character, _first_order(pattern.translate(_RIME_STROKES)))
    if not table:
        raise MoodvaneError(
            f"{path} holds no strokes: give Conway's codepoint-character-sequence.txt "
            "or Rime's stroke.dict.yaml"
        )
    return table


def _first_order(pattern: str) -> str:
    """Conway writes choices as `(1534|1543)`, and `\\1` for the first choice made again."""
    for number, choice in enumerate(_CHOICE.findall(pattern), 1):
        pattern = pattern.replace(f"\\{number}", choice)
    return _CHOICE.sub(r"\1", pattern)


def stroke_ngrams(word: str, table: dict[str, str]) -> list[str]:
    """The distinct runs of strokes in a word, which may cross from one character to the next."""
    strokes = "".join(table.get(character, "") for character in word)
    runs = (
        strokes[start : start + length]
        for length in range(SHORTEST, LONGEST + 1)
        for start in range(len(strokes) - length + 1)
    )
    return list(dict.fromkeys(runs))
