"""A parsed topic query: a tree of terms, and what can be told from it without a post."""

from collections.abc import Collection, Iterator
from typing import Literal

from msgspec import Struct

Field = Literal[
    "text", "hashtag", "from", "to", "is", "lang", "genre", "emotion", "likes", "reposts", "replies"
]
# The fields that are looked for in a post's text.
WORD_FIELDS: tuple[Field, ...] = ("text", "hashtag")
# The fields whose value is the least count that a post must have.
COUNT_FIELDS: tuple[Field, ...] = ("likes", "reposts", "replies")


class Term(Struct, frozen=True):
    field: Field
    # Folded.
    value: str
    prefix: bool = False
    # Only for a case-sensitive term: its value in the case that it must have.
    cased: str = ""


class Near(Struct, frozen=True):
    """One of the left terms and one of the right, with at most `distance` words between."""

    left: tuple[Term, ...]
    right: tuple[Term, ...]
    distance: int


class Not(Struct, frozen=True):
    part: "Query"


class And(Struct, frozen=True):
    """All of its parts. With no parts, it matches every post."""

    parts: tuple["Query", ...]


class Or(Struct, frozen=True):
    parts: tuple["Query", ...]


Query = Term | Near | Not | And | Or


def signed_terms(query: Query, negated: bool = False) -> Iterator[tuple[Term, bool]]:
    """Each term of the query, and whether it stands under a NOT."""
    if isinstance(query, Term):
        yield query, negated
    elif isinstance(query, Near):
        yield from ((term, negated) for term in (*query.left, *query.right))
    elif isinstance(query, Not):
        yield from signed_terms(query.part, not negated)
    else:
        for part in query.parts:
            yield from signed_terms(part, negated)


def required_terms(query: Query, fields: Collection[Field]) -> set[Term] | None:
    """Terms of these fields, of which every match has at least one. None if there are none."""
    if isinstance(query, Term):
        return {query} if query.field in fields else None
    if isinstance(query, Not):
        return None
    if isinstance(query, Near):
        query = anywhere(query)
    known = [terms for part in query.parts if (terms := required_terms(part, fields))]
    if isinstance(query, And):
        # Few and long terms are the least likely to occur.
        return min(known, key=lambda terms: sum(1 / len(t.value) for t in terms), default=None)
    return set[Term]().union(*known) if len(known) == len(query.parts) else None


def anywhere(near: Near) -> And:
    """The query for both sides of a NEAR, at any distance."""
    return And(tuple(Or(side) if side[1:] else side[0] for side in (near.left, near.right)))


def widened(query: Query, unknown: Collection[Field], negated: bool = False) -> Query:
    """The query that matches whatever this one might, while these fields are not yet known."""
    if isinstance(query, Term) and query.field in unknown:
        return Not(And(())) if negated else And(())
    if isinstance(query, Term | Near):
        return query
    if isinstance(query, Not):
        return Not(widened(query.part, unknown, not negated))
    return type(query)(tuple(widened(part, unknown, negated) for part in query.parts))
