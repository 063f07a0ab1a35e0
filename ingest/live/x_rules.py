"""Turns topic queries into X's rules.

A rule asks for at least what its topic matches, as far as X's language allows. The worker's matcher
then decides exactly.
"""

import re
from collections.abc import Iterable
from functools import cache

from opencc import OpenCC

from ...core.query import parse_stored
from ...core.query_tree import And, Field, Near, Not, Query, Term, anywhere, required_terms

# The stream takes 1,024 characters, but the search that fills gaps with the same rules takes 512.
MAX_RULE_LENGTH = 512
# X takes a rule only if every match needs a term of one of these fields.
_STANDALONE: tuple[Field, ...] = ("text", "hashtag", "from", "to")
_KINDS = {"repost": "is:retweet", "reply": "is:reply", "quote": "is:quote"}


def rules_for(query: str) -> list[str]:
    """The rules that fetch a query. There are none for `NOT spam` or `lang:en`."""
    tree = parse_stored(query)
    rule = _rule(tree, negated=False) if _can_stand_alone(tree) else None
    if rule and len(rule) <= MAX_RULE_LENGTH:
        return [rule]
    needed = required_terms(tree, _STANDALONE) or ()
    terms = (term for term in map(_term, needed) if term and len(term) <= MAX_RULE_LENGTH)
    return pack(sorted(terms))


def pack(rules: Iterable[str]) -> list[str]:
    """Joins rules with OR into as few as fit."""
    packed: list[str] = []
    for rule in rules:
        if packed and len(joined := f"{packed[-1]} OR {rule}") <= MAX_RULE_LENGTH:
            packed[-1] = joined
        else:
            packed.append(rule)
    return packed


def _can_stand_alone(query: Query) -> bool:
    """Whether X takes this as a rule: it refuses one of only exclusions and languages."""
    terms = required_terms(query, _STANDALONE)
    return terms is not None and all(map(_term, terms))


def _rule(query: Query, negated: bool) -> str | None:
    """The rule for part of a query. None leaves it out, which only ever widens the rule."""
    if isinstance(query, Not):
        return _rule(query.part, not negated)
    if isinstance(query, Term):
        return _exclusion(query) if negated else _term(query)
    if isinstance(query, Near):
        return None if negated else _rule(anywhere(query), negated)
    # X doesn't negate groups, so a NOT is pushed down to the terms.
    parts = [_rule(part, negated) for part in query.parts]
    if isinstance(query, And) != negated:
        return " ".join(filter(None, parts)) or None
    if negated or not _can_stand_alone(query):
        return None
    return f"({' OR '.join(filter(None, parts))})"


def _exclusion(term: Term) -> str | None:
    # X would exclude too much: it ignores case, detects languages its own way, and takes a
    # retweet of a reply for a reply.
    exact = (term.field in _STANDALONE and not term.cased) or term == Term("is", "repost")
    spellings = _spellings(term) if exact else []
    return " ".join(f"-{spelling}" for spelling in spellings) or None


def _term(term: Term) -> str | None:
    spellings = _spellings(term)
    return f"({' OR '.join(spellings)})" if spellings[1:] else "".join(spellings) or None


def _spellings(term: Term) -> list[str]:
    if term.field == "lang":
        # X splits Chinese into regions, and ours has one code.
        return [f"lang:{term.value}"] if term.value not in ("zh", "und") else []
    if term.field in ("from", "to"):
        return [f"{term.field}:{term.value}"] if re.fullmatch("[a-z0-9_]{1,20}", term.value) else []
    if term.field == "is":
        return [_KINDS[term.value]]
    if term.field not in ("text", "hashtag"):
        return []
    # Terms are folded to simplified script, and X folds nothing but case.
    values = dict.fromkeys([term.value, _traditional().convert(term.value)])
    mark = "#" if term.field == "hashtag" else ""
    return [mark + value if re.fullmatch(r"\w+", value) else _quoted(value) for value in values]


def _quoted(value: str) -> str:
    if re.fullmatch(r"@\w+|\$[a-z]+", value):
        return value  # A mention or a cashtag.
    return '"{}"'.format(value.replace("\\", " ").replace('"', '\\"'))


@cache
def _traditional() -> OpenCC:
    return OpenCC("s2t")
