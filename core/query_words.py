"""The query language's fields, and what other tools' operators are answered with."""

import re

from .query_tree import Field

# From the name before a colon to its field. X's search has the names min_faves and min_retweets.
FIELDS: dict[str, Field] = {
    "from": "from",
    "to": "to",
    "is": "is",
    "lang": "lang",
    "genre": "genre",
    "emotion": "emotion",
    "min_likes": "likes",
    "min_faves": "likes",
    "min_reposts": "reposts",
    "min_retweets": "reposts",
    "min_replies": "replies",
}
UNKNOWN_FIELD = (
    "the only fields are from:, to:, is:, lang:, genre:, emotion:, case:, min_likes:, "
    "min_reposts: and min_replies:; put other text with a colon in quotes"
)
CHOICES: dict[Field, tuple[str, ...]] = {
    "is": ("repost", "reply", "quote"),
    "genre": ("personal", "news", "promotion"),
    "emotion": ("anger", "fear", "sadness", "joy", "surprise"),
}
SYNONYMS = {"retweet": "repost"}

_NEAR = "write NEAR with the most words that may stand between, as in tea NEAR/5 cold"
_FALSE_OPERATORS = {
    r"O?NEAR\d*$|(?i:o?near|adj|pre|around|within|next)[/~]|[WN]/\d+$|ADJ\d*$|AROUND$": _NEAR,
    r"~|.*\D~\d+$": _NEAR,
    r"(?:XOR|NOR|NAND|ANDNOT|AND_NOT|ORNOT)$": "the only operators are AND, OR, NOT and NEAR/5",
    r"\+(?:$|[^\W\d])": "a word needs no + to be required",
    r"!(?:$|[^\W\d])": "write NOT or a minus to leave something out",
    r"[A-Za-z]+(?:~|\?+[A-Za-z]+)$": "the only wildcard is a * at the end of a word",
    r"(?:.*\D)?\^\d[\d.]*$": "a word can't be given a weight",
    r"[A-Za-z_]+[<>]=?\d": "write a least count as min_likes:10 or min_reposts:10",
    r"\{|.*\}$": "braces go round a case-sensitive term, as in {US}",
}
_PATTERNS = [(re.compile(pattern), advice) for pattern, advice in _FALSE_OPERATORS.items()]


def false_operator(token: str) -> str | None:
    """What to write instead, if an unquoted word looks like an operator that there isn't."""
    for pattern, advice in _PATTERNS:
        if pattern.match(token):
            return f"{advice}; or put this in quotes to look for it"
    return None
