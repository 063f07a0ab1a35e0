"""Matches posts against many queries at once.

One pass finds the terms in each distinct text. Only the queries that need one of those terms are
then evaluated, and once for each combination of terms.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import lru_cache
from itertools import chain

from .post import Post
from .post_terms import POST_FIELDS, PostTerms
from .query import parse_stored, plain
from .query_tree import (
    WORD_FIELDS,
    Field,
    Near,
    Not,
    Or,
    Query,
    Term,
    required_terms,
    signed_terms,
    widened,
)
from .term_finder import Span, TermFinder, are_near, literal
from .text import fold

# Terms and NEARs go by their numbers, which hash faster.
Found = tuple[int, ...]
Test = Callable[[set[int]], bool]


class Matcher:
    """Tells which queries each post matches. An `unknown` field might have any value."""

    def __init__(self, queries: Sequence[str], unknown: Collection[Field] = ()) -> None:
        self._trees = [widened(parse_stored(query), unknown) for query in queries]
        self._numbers: dict[Term | Near, int] = {}
        # For each term on the left of a NEAR: that NEAR's number, sides and distance.
        self._nears: defaultdict[int, list[tuple[int, Found, Found, int]]] = defaultdict(list)
        self._tests = [self._compile(tree) for tree in self._trees]
        self._terms = {term: n for term, n in self._numbers.items() if isinstance(term, Term)}

        self._always: list[int] = []
        self._needed_by: defaultdict[int, list[int]] = defaultdict(list)
        for index, tree in enumerate(self._trees):
            needed = required_terms(tree, (*WORD_FIELDS, "from", "to"))
            if needed is None:
                self._always.append(index)
            for term in needed or ():
                self._needed_by[self._numbers[term]].append(index)

        self.fields = {term.field for term in self._terms}
        self._cased = {number for term, number in self._terms.items() if term.cased}
        self.needs_posts = bool(self._cased) or not self.fields.isdisjoint(POST_FIELDS)
        self._values: defaultdict[Field, dict[str | None, Found]] = defaultdict(dict)
        for term, number in self._terms.items():
            self._values[term.field][term.value] = (number,)
        self._finder, self._post_terms = self._finder_of(self._terms), PostTerms(self._terms)
        self._markers: dict[int, TermFinder] = {}
        self._decide = lru_cache(maxsize=20_000)(self._evaluate)

    def match(
        self,
        posts: Sequence[Post],
        languages: Iterable[str],
        genres: Iterable[str | None] = (),
        emotions: Iterable[str | None] = (),
    ) -> list[Found]:
        """For each post, the ascending indexes of the queries that it matches."""
        texts = searchable(posts)
        authors, names = (post.author for post in posts), (post.author_name for post in posts)
        return self.match_columns(texts, authors, names, languages, posts, genres, emotions)

    def match_columns(
        self,
        texts: Sequence[str],
        authors: Iterable[str],
        author_names: Iterable[str],
        languages: Iterable[str],
        posts: Iterable[Post] = (),
        genres: Iterable[str | None] = (),
        emotions: Iterable[str | None] = (),
    ) -> list[Found]:
        """The same, for posts that are kept in columns. The texts are those of `searchable`.

        Any other column is read only if a query needs it. With no genres or emotions, posts
        have none.
        """
        terms_in = {text: self._terms_in(text) for text in set(texts)}
        found = list(map(terms_in.__getitem__, texts))
        if self.needs_posts:
            found = [self._with_post(*row) for row in zip(found, texts, posts, strict=True)]
        columns: list[tuple[Field, Iterable[str | None]]] = [
            ("from", map(fold, authors)),
            ("from", map(fold, author_names)),
            ("lang", languages),
            ("genre", genres),
            ("emotion", emotions),
        ]
        for field, column in columns:
            if field in self.fields:
                for row, terms in enumerate(map(self._values[field].get, column)):
                    found[row] += terms or ()
        return list(map(self._decide, found))

    def spans(self, folded: str, query: int, written: str = "") -> list[Span]:
        """Where the words that the query at this index looks for stand in `plain(written)`.

        Words under a NOT are left out. A prefix gives its whole word, and a hashtag or a handle
        comes with its mark. Without `written`, a case-sensitive term is found in any case.
        """
        if query not in self._markers:
            wanted = (term for term, negated in signed_terms(self._trees[query]) if not negated)
            self._markers[query] = self._finder_of(wanted)
        cased = plain(written, keep_case=True) if self._cased else ""
        return self._markers[query].spans(folded, cased)

    def _finder_of(self, terms: Iterable[Term]) -> TermFinder:
        return TermFinder({self._terms[term]: term for term in terms if term.field in WORD_FIELDS})

    def _terms_in(self, text: str, cased: str = "") -> Found:
        hits = self._finder.hits(text, cased)
        if not hits:
            return ()
        found = {hit[0] for hit in hits}
        if self._nears and (nears := set(chain(*(self._nears.get(n, ()) for n in found)))):
            for number, *sides, distance in nears:
                left, right = ([hit[1:] for hit in hits if hit[0] in side] for side in sides)
                if are_near(text, left, right, distance):
                    found.add(number)
        return tuple(found)

    def _with_post(self, found: Found, text: str, post: Post) -> Found:
        """The terms of a post, given those that its folded text holds."""
        if not self._cased.isdisjoint(found):
            found = self._terms_in(text, searchable([post], keep_case=True)[0])
        return (*found, *self._post_terms(post))

    def _evaluate(self, found: Found) -> Found:
        terms, candidates = set(found), set(self._always)
        for term in terms:
            candidates.update(self._needed_by[term])
        return tuple([index for index in sorted(candidates) if self._tests[index](terms)])

    def _compile(self, query: Query) -> Test:
        if isinstance(query, Not):
            test = self._compile(query.part)
            return lambda terms: not test(terms)
        present, absent, nested = set(), set(), []
        for part in (query,) if isinstance(query, Term | Near) else query.parts:
            if isinstance(part, Term | Near):
                present.add(self._number(part))
            elif isinstance(part, Not) and isinstance(part.part, Term):
                absent.add(self._number(part.part))
            else:
                nested.append(self._compile(part))
        if isinstance(query, Or):
            if not (absent or nested):
                return lambda terms: not present.isdisjoint(terms)
            return lambda terms: (
                not (present.isdisjoint(terms) and absent <= terms) or any(f(terms) for f in nested)
            )
        if not (absent or nested):
            return present.issubset
        return lambda terms: (
            present <= terms and absent.isdisjoint(terms) and all(f(terms) for f in nested)
        )

    def _number(self, leaf: Term | Near) -> int:
        if isinstance(leaf, Near) and leaf not in self._numbers:
            left, right = (tuple(map(self._number, side)) for side in (leaf.left, leaf.right))
            for term in left:
                self._nears[term].append((len(self._numbers), left, right, leaf.distance))
        return self._numbers.setdefault(leaf, len(self._numbers))


def searchable(posts: Sequence[Post], keep_case: bool = False) -> list[str]:
    """For each post, the folded text in which its words and hashtags are looked for."""
    own, carried = [post.text for post in posts], list(map(_carried, posts))
    folded = {text: plain(text, keep_case) for text in {*own, *carried}}
    # No term holds a line break, so none can reach from a post into its original.
    return [
        f"{folded[text]}\n{folded[original]}" if original else folded[text]
        for text, original in zip(own, carried, strict=True)
    ]


def required_literals(query: str) -> list[str] | None:
    """Strings of which `searchable` holds one for every match, or None where none are needed."""
    terms = required_terms(parse_stored(query), WORD_FIELDS)
    return None if terms is None else sorted(set(map(literal, terms)))


def required_authors(query: str) -> list[str] | None:
    """Folded ids or names of which every match's author has one, or None where any will do."""
    terms = required_terms(parse_stored(query), ["from"])
    return None if terms is None else sorted(term.value for term in terms)


def _carried(post: Post) -> str:
    """The text of the reposted or quoted original."""
    if post.original:
        return post.original.text
    return post.parent_text if post.kind in ("repost", "quote") else ""
