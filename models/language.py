"""Which model reads a text: "en", "zh", another language's code, "und", or "" for no words."""

import re

from ..core.text import HAN

# Marks for handles and links, and what apps write when the author writes nothing.
_FILLER = frozenset(["@", "url", "rt", "via", "repost", "转发", "回复", *"微博:,.。/#-"])

# The few of Weibo's emoticons whose names aren't Chinese.
_LATIN_EMOTICONS = frozenset(["[good]", "[doge]", "[ok]", "[haha]", "[no]"])

_ENGLISH = frozenset(
    """the and is are was to of for with this that it you my your at on be have has not but from
    what how why just will i'm it's don't can't they we he she his her our love good thanks
    """.split()  # noqa: SIM905
)
# Common words of the other languages in Latin script, less those that English posts use too.
_FOREIGN = frozenset(
    """que el los las del una por para con como pero más muy es está estoy esta este todo nada mi
    su se te tu yo hoy gracias bien mal bueno buena qué porque cuando también nunca servicio de en
    la un não nao uma muito você vc eu meu minha é com mais isso essa esse foi tem pra obrigado
    le les des du une est et je vous nous pas c'est j'ai très tres dans sur avec qui ce cette mais
    sont suis merci ne au à der das und ist nicht ich ein eine mit auf für sehr auch wir sie dem zu
    ganz heute nur aber dieser diese schon il che di non sono questo questa molto della è anche gli
    grazie ma het een ik niet zijn voor maar ook dit wat yang dan tidak ini itu saya aku dengan
    untuk ada yg sangat sudah bir ve bu çok için değil ama ang ng mga ako ko sa lang naman hindi
    yung nie się jest że bardzo och är inte jag det att på không là của và tôi rất
    """.split()  # noqa: SIM905
)

_KANA = re.compile("[\u3041-\u3096\u30a1-\u30fa]")
_HAN = re.compile(f"[{HAN}]")
_OTHER_SCRIPT = re.compile("[\u0370-\u10ff\u1200-\u139f\u1780-\u17ff\uac00-\ud7af]")
# A quick test for whether scripts must be counted at all.
_NOT_PLAIN = re.compile("[\u0370-\u17ff\u3041-\u30fa\uac00-\ud7af]")
_LATIN_WORD = re.compile("[a-z]{2}")
_LATIN_PHRASE = re.compile("[A-Za-z] [A-Za-z]")
_CHINESE_PUNCTUATION = re.compile("[。，！？～、]")
_MEANINGFUL = re.compile(r"[^\W_]|[!?\u2600-\u2bff\U0001f000-\U0001faff]|[:;=]['-]?[()/|\]]")


def language_of(text: str, words: list[str], claim: str = "") -> str:
    """`claim` is the two-letter code that the platform gives, which short posts often belie."""
    for word in words:
        if word not in _FILLER and (word.isalnum() or _MEANINGFUL.search(word)):
            break
    else:
        return ""
    if "[" in text and not _LATIN_EMOTICONS.isdisjoint(words):
        claim = claim or "zh"
    if not text.isascii():
        if script := _by_script(text, words, claim):
            return script
        if _CHINESE_PUNCTUATION.search(text):
            claim = claim or "zh"
    elif not claim and _FOREIGN.isdisjoint(words):
        return "en"
    if claim == "zh" and _ENGLISH.isdisjoint(words) and _latin_words(words) < 2:
        return "zh"
    other = claim not in ("", "en", "zh")
    if other or not _FOREIGN.isdisjoint(words):
        evidence = len(_FOREIGN.intersection(words)) + 2 * other
        if evidence >= 2 and evidence > 2 * len(_ENGLISH.intersection(words)):
            return claim if other else "und"
    return "en"


def _latin_words(words: list[str]) -> int:
    return sum(word not in _FILLER and bool(_LATIN_WORD.match(word)) for word in words)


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
    other, latin = len(_OTHER_SCRIPT.findall(letters)), _latin_words(words)
    # Faces such as (╯°Д°)ノ borrow a letter or two from any script.
    if kana >= 3 and 2 * kana >= han:
        return "ja"
    if other >= 4 and other > 2 * (han + latin):
        return claim if claim not in ("", "en", "zh") else "und"
    return "zh" if han and han >= latin else ""
