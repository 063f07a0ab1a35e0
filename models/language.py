"""Which model reads a text: "en", "zh", another language's code, "und", or "" for no words."""

import re

from ..core.text import HAN
from .latin_script import (
    BASIC,
    COMMON,
    english_words,
    foreign_language,
    is_plainly_english,
    plain_words,
)
from .tokenize import plain

# Marks for handles and links, and what apps write when the author writes nothing.
_FILLER = frozenset(["@", "url", "rt", "via", "repost", "转发", "回复", *"微博:,.。/#-"])

# The few of Weibo's emoticons whose names aren't Chinese.
_LATIN_EMOTICONS = frozenset(["[good]", "[doge]", "[ok]", "[haha]", "[no]"])

_KANA = re.compile("[\u3041-\u3096\u30a1-\u30fa]")
_HAN = re.compile(f"[{HAN}]")
_OTHER_SCRIPT = re.compile("[\u0370-\u10ff\u1200-\u139f\u1780-\u17ff\uac00-\ud7af]")
# A quick test for whether scripts must be counted at all.
_NOT_PLAIN = re.compile("[\u0370-\u17ff\u3041-\u30fa\uac00-\ud7af]")
_SMALL_WORD = re.compile(r"\b(?:[a-z]+|I)\b", re.ASCII)
_HASHTAG = re.compile(r"#\w+(?![\w#])")
_LATIN_PHRASE = re.compile("[A-Za-z] [A-Za-z]")
_CHINESE_PUNCTUATION = re.compile("[。，！？～、]")
_MEANINGFUL = re.compile(r"[^\W_]|[!?\u2600-\u2bff\U0001f000-\U0001faff]|[:;=]['-]?[()/|\]]")


def language_of(text: str, words: list[str], claim: str = "") -> str:
    """The language of a text, given its words.

    `claim` is the two-letter code that the platform gives, which short posts often belie.
    """
    is_ascii = text.isascii()
    if is_ascii and is_plainly_english(words, claim):
        return "en"
    for word in words:
        if word not in _FILLER and (word.isalnum() or _MEANINGFUL.search(word)):
            break
    else:
        return ""
    if "[" in text and not _LATIN_EMOTICONS.isdisjoint(words):
        claim = claim or "zh"
    if not is_ascii:
        if script := _by_script(text, words, claim):
            return script
        if is_plainly_english(words, claim):
            return "en"
        if _CHINESE_PUNCTUATION.search(text):
            claim = claim or "zh"
    if claim == "zh" and len(latin := plain_words(words)) < 2:
        return "zh" if english_words(COMMON).isdisjoint(latin) else "en"
    foreign = foreign_language(text, words, claim)
    # Letters that are no language, on a Chinese platform, are most likely pinyin or initials.
    return "zh" if (foreign, claim) == ("und", "zh") else foreign or "en"


def _by_script(text: str, words: list[str], claim: str) -> str:
    """The language of a text that is mostly in a script other than Latin."""
    if not _NOT_PLAIN.search(text):
        if not _HAN.search(text):
            return ""
        if not _LATIN_PHRASE.search(text):
            return "ja" if claim == "ja" else "zh"
    # Counted on the words, since handles and links say nothing of the language.
    letters = "".join(words)
    han, kana = len(_HAN.findall(letters)), len(_KANA.findall(letters))
    other, latin = (
        len(_OTHER_SCRIPT.findall(letters)),
        sum(len(word) > 1 for word in plain_words(words)),
    )
    # Faces such as (╯°Д°)ノ borrow a letter or two from any script.
    if kana >= 3 and 2 * kana >= han:
        return "ja"
    if other >= 4 and other > 2 * (han + latin):
        return claim if claim not in ("", "en", "zh") else "und"
    return "zh" if han and (han >= latin or _follows_a_name(text)) else ""


def _follows_a_name(text: str) -> bool:
    """Whether a few Chinese words are the sentence, and the English ones only a name within it."""
    han = len(_HAN.findall(_HASHTAG.sub("", plain(text))))
    small = (word.lower() for word in _SMALL_WORD.findall(plain(text)) if word != "url")
    return han >= 2 and han > 1.5 * sum(word in english_words(BASIC) for word in small)
