"""Matches posts against many queries at once.

One Aho-Corasick pass finds the terms in each distinct text. Only the queries that need one of those
terms are then evaluated, and once for each combination of terms.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from itertools import repeat

from ahocorasick_rs import AhoCorasick

from .post import Post
from .query import And, Field, Not, Or, Query, Term, parse, plain
from .text import fold, hashtags

# Letters of the scripts that put spaces between words. Chinese, kana and Hangul come after these;
# Thai, Lao, Tibetan and Burmese are the range left out.
WORD_LETTERS = frozenset(
    letter
    for letter in map(chr, [*range(0x0E00), *range(0x10A0, 0x2000)])
    if letter.isalnum() or letter == "_"
)

# Terms go by their numbers, which hash faster.
Found = tuple[int, ...]
Test = Callable[[set[int]], bool]


class Matcher:
    def __init__(self, queries: Sequence[str]) -> None:
        trees = [parse(query) for query in queries]
        self._numbers: dict[Term, int] = {}
        self._tests = [self._compile(tree) for tree in trees]

        self._always: list[int] = []
        self._needed_by: defaultdict[int, list[int]] = defaultdict(list)
        for index, tree in enumerate(trees):
            needed = required_terms(tree, ("text", "hashtag", "from"))
            if needed is None:
                self._always.append(index)
            for term in needed or ():
                self._needed_by[self._numbers[term]].append(index)

        self._authors, self._languages = self._values("from"), self._values("lang")
        searched = [term for term in self._numbers if term.field in ("text", "hashtag")]
        self._find = AhoCorasick(map(_literal, searched)).find_matches_as_indexes
        self._patterns = [
            (self._numbers[term], *_edges(term), term if term.field == "hashtag" else None)
            for term in searched
        ]
        self._decide = lru_cache(maxsize=20_000)(self._evaluate)

    def match(self, posts: Sequence[Post], languages: Sequence[str]) -> list[tuple[int, ...]]:
        """For each post, the ascending indexes of the queries that it matches."""
        authors, names = (post.author for post in posts), (post.author_name for post in posts)
        return self.match_columns(searchable(posts), authors, names, languages)

    def match_columns(
        self,
        texts: Sequence[str],
        authors: Iterable[str],
        author_names: Iterable[str],
        languages: Iterable[str],
    ) -> list[tuple[int, ...]]:
        """The same, for posts that are kept in columns. The texts are those of `searchable`."""
        terms_in = {text: self._terms_in(text) for text in set(texts)}
        written = map(self._written_by, authors, author_names) if self._authors else repeat(())
        spoken = map(self._languages.get, languages, repeat(()))
        return list(map(self._decide, map(terms_in.__getitem__, texts), written, spoken))

    def _terms_in(self, text: str) -> Found:
        hits = self._find(text, True)
        if not hits:
            return ()
        found, tags = set(), None
        text += " "  # Read as the neighbour of both the first letter and the last.
        for pattern, start, end in hits:
            number, left_edge, right_edge, hashtag = self._patterns[pattern]
            if (right_edge and text[end] in WORD_LETTERS) or (
                left_edge and text[start - 1] in WORD_LETTERS
            ):
                continue
            if hashtag:
                tags = hashtags(text) if tags is None else tags
                length = len(hashtag.value) if hashtag.prefix else None
                if all(tag[:length] != hashtag.value for tag in tags):
                    continue
            found.add(number)
        return tuple(found)

    def _written_by(self, author: str, author_name: str) -> Found:
        return self._authors.get(fold(author), ()) + self._authors.get(fold(author_name), ())

    def _evaluate(self, in_text: Found, written: Found, spoken: Found) -> tuple[int, ...]:
        terms, candidates = {*in_text, *written, *spoken}, set(self._always)
        for term in terms:
            candidates.update(self._needed_by[term])
        return tuple([index for index in sorted(candidates) if self._tests[index](terms)])

    def _compile(self, query: Query) -> Test:
        if isinstance(query, Not):
            test = self._compile(query.part)
            return lambda terms: not test(terms)
        parts = (query,) if isinstance(query, Term) else query.parts
        direct = {self._number(part) for part in parts if isinstance(part, Term)}
        nested = [self._compile(part) for part in parts if not isinstance(part, Term)]
        if isinstance(query, Or):
            if not nested:
                return lambda terms: not direct.isdisjoint(terms)
            return lambda terms: not direct.isdisjoint(terms) or any(f(terms) for f in nested)
        if not nested:
            return direct.issubset
        return lambda terms: direct <= terms and all(f(terms) for f in nested)

    def _number(self, term: Term) -> int:
        return self._numbers.setdefault(term, len(self._numbers))

    def _values(self, field: Field) -> dict[str, Found]:
        return {term.value: (n,) for term, n in self._numbers.items() if term.field == field}


def searchable(posts: Sequence[Post]) -> list[str]:
    """For each post, the folded text in which its words and hashtags are looked for."""
    own, carried = [post.text for post in posts], list(map(_carried, posts))
    folded = {text: plain(text) for text in {*own, *carried}}
    # No term holds a line break, so none can reach from a post into its original.
    return [
        f"{folded[text]}\n{folded[original]}" if original else folded[text]
        for text, original in zip(own, carried, strict=True)
    ]


def required_literals(query: str) -> list[str] | None:
    """Strings of which `searchable` holds one for every match, or None where none are needed."""
    terms = required_terms(parse(query), ("text", "hashtag"))
    return None if terms is None else sorted(set(map(_literal, terms)))


def required_authors(query: str) -> list[str] | None:
    """Folded ids or names of which every match's author has one, or None where any will do."""
    terms = required_terms(parse(query), ("from",))
    return None if terms is None else sorted(term.value for term in terms)


def required_terms(query: Query, fields: tuple[Field, ...]) -> set[Term] | None:
    """Terms of these fields, of which every match has at least one."""
    if isinstance(query, Term):
        return {query} if query.field in fields else None
    if isinstance(query, Not):
        return None
    known = [terms for part in query.parts if (terms := required_terms(part, fields))]
    if isinstance(query, And):
        # Few and long terms are the least likely to occur.
        return min(known, key=lambda terms: sum(1 / len(t.value) for t in terms), default=None)
    return set[Term]().union(*known) if len(known) == len(query.parts) else None


def _carried(post: Post) -> str:
    """The text of the reposted or quoted original."""
    if post.original:
        return post.original.text
    return post.parent_text if post.kind in ("repost", "quote") else ""


def _literal(term: Term) -> str:
    return f"#{term.value}" if term.field == "hashtag" else term.value


def _edges(term: Term) -> tuple[bool, bool]:
    """Whether the term must start, and end, at the edge of a word."""
    if term.field == "hashtag":
        return False, False
    return term.value[0] in WORD_LETTERS, term.value[-1] in WORD_LETTERS and not term.prefix
