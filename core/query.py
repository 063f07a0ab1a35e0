"""The topic query language: text in, a tree of terms out. docs/topics.md is its manual."""

import re
import unicodedata
from collections.abc import Iterable
from itertools import pairwise
from typing import NoReturn

from .errors import MoodvaneError
from .query_tree import COUNT_FIELDS, WORD_FIELDS, And, Near, Not, Or, Query, Term
from .query_words import CHOICES, FIELDS, SYNONYMS, UNKNOWN_FIELD, false_operator
from .text import HAN, fold, fold_keeping_case, printable

MAX_LENGTH = 20_000
MAX_NESTING = 32
MAX_DISTANCE = 1_000


class QueryError(MoodvaneError):
    """A fault in a query. The message shows the query with a caret under the place."""

    def __init__(self, problem: str, query: str, position: int) -> None:
        self.problem, self.position = problem, position
        shown = printable(query)
        before, after = shown[:position][-40:], shown[position:][:30]
        width = sum(1 + (unicodedata.east_asian_width(letter) in "WF") for letter in before)
        super().__init__(
            f"{problem} (at character {position + 1})\n  {before}{after}\n  {' ' * width}^"
        )


# A Chinese keyboard gives its own brackets, quotes and signs. Each stands for one plain character,
# so that positions stay true.
_PLAIN_SIGNS = str.maketrans("（）“”＂＃＊：－｜｛｝", '()"""#*:-|{}')
_TOKEN = re.compile(
    r"""[()-]
    | (?:[A-Za-z]++:)? "(?:[^"]|"")*"\*?
    | \{[^{}]*\}\*? (?![^\s()])
    | \#[^\s#] (?:(?!\s(?:OR|AND|NOT)\s)[^#])* (?<![\s(-])\# (?![^\s)])
    | [^\s()"]+
    | " """,
    re.VERBOSE,
)
_LIST_SIGN = re.compile(r"(?<!\d)[,，]|[,，](?!\d)|[、;；|]|^&+$")
_SCRIPT_CHANGE = re.compile(rf"(?<=[{HAN}]) ?(?=[A-Za-z0-9])|(?<=[A-Za-z0-9]) ?(?=[{HAN}])")
_NEAR = re.compile(r"NEAR/([0-9]{1,9})", re.IGNORECASE)
_FIELD = re.compile(r"([A-Za-z][A-Za-z_]*):(?!//)(.*)", re.DOTALL)


def parse(text: str) -> Query:
    """The tree of a query that a user has typed. Raises QueryError."""
    if len(text) > MAX_LENGTH:
        raise QueryError(f"a query can have {MAX_LENGTH:,} characters at most", text, MAX_LENGTH)
    if damaged := re.search("[\ud800-\udfff]", text):
        raise QueryError("this is not valid Unicode", text, damaged.start())
    return _Parser(text, strict=True).whole()


def parse_stored(text: str) -> Query:
    """The tree of a query that was accepted once, perhaps by a release with fewer operators.

    What is now an error but was then a plain word, as in `tea NEAR cold`, stays that word.
    """
    try:
        return parse(text)
    except QueryError:
        return _Parser(text, strict=False).whole()


def any_of(phrases: Iterable[str]) -> str:
    """A query for posts that hold one of these phrases, whatever signs are in them."""
    quoted = (phrase.translate(_PLAIN_SIGNS).replace('"', '""') for phrase in phrases)
    return " OR ".join(f'"{phrase}"' for phrase in quoted)


def plain(text: str, keep_case: bool = False) -> str:
    """The form in which terms and posts are compared: folded, with single spaces."""
    text = fold_keeping_case(text) if keep_case else fold(text)
    if not text.isascii():
        text = text.replace("“", '"').replace("”", '"')
    return text if "  " not in text and text.isprintable() else " ".join(text.split())


class _Parser:
    """Parses by recursive descent. NEAR binds tightest, then NOT, then AND, then OR."""

    def __init__(self, text: str, strict: bool) -> None:
        self.text, self.strict = text, strict
        found = _TOKEN.finditer(text.translate(_PLAIN_SIGNS))
        self.tokens = [*((token[0], token.start()) for token in found), ("", len(text))]
        self.index = 0

    @property
    def token(self) -> str:
        return self.tokens[self.index][0]

    def fail(self, problem: str, offset: int = 0) -> NoReturn:
        raise QueryError(problem, self.text, self.tokens[self.index][1] + offset)

    def take(self, *tokens: str) -> bool:
        taken = self.token.upper() in tokens
        self.index += taken
        return taken

    def whole(self) -> Query:
        query = self.either(depth=0)
        if self.token:
            self.fail("this bracket closes nothing")
        return query

    def either(self, depth: int) -> Query:
        parts = [self.both(depth)]
        while self.take("OR"):
            parts.append(self.both(depth))
        return Or(tuple(parts)) if parts[1:] else parts[0]

    def both(self, depth: int) -> Query:
        parts = [self.single(depth)]
        while self.take("AND") or self.token.upper() not in ("", ")", "OR"):
            parts.append(self.single(depth))
        return And(tuple(parts)) if parts[1:] else parts[0]

    def single(self, depth: int) -> Query:
        if depth > MAX_NESTING:
            self.fail(f"brackets and NOTs can be nested {MAX_NESTING} deep at most")
        position = self.tokens[self.index][1]
        if self.token == "-" and not self.text[position + 1 : position + 2].strip():
            self.fail("put the minus right before the word to leave out")
        if self.token.upper() == "NOT" != self.token:
            self.fail('write NOT to leave something out, or "not" to look for the word')
        return Not(self.single(depth + 1)) if self.take("NOT", "-") else self.near(depth)

    def near(self, depth: int) -> Query:
        """One operand, or a chain in which each is near the next."""
        operands, distances = [(self.index, self.operand(depth))], []
        while self.strict and (found := _NEAR.fullmatch(self.token)):
            if int(found[1]) > MAX_DISTANCE:
                self.fail(f"NEAR reaches {MAX_DISTANCE:,} words at most")
            distances.append(int(found[1]))
            self.index += 1
            operands.append((self.index, self.operand(depth)))
        if not distances:
            return operands[0][1]
        sides = pairwise(self.alternatives(*operand) for operand in operands)
        pairs = tuple(Near(*pair, words) for pair, words in zip(sides, distances, strict=True))
        return And(pairs) if pairs[1:] else pairs[0]

    def alternatives(self, start: int, query: Query) -> tuple[Term, ...]:
        """The terms of one side of a NEAR, which begins at the token `start`."""
        if isinstance(query, Or):
            return tuple(term for part in query.parts for term in self.alternatives(start, part))
        if not isinstance(query, Term) or query.field not in WORD_FIELDS:
            self.index = start
            self.fail("NEAR joins words, phrases and hashtags, or several in brackets with OR")
        return (query,)

    def operand(self, depth: int) -> Query:
        start = self.index
        if self.take("("):
            query = self.either(depth + 1)
            if not self.take(")"):
                self.index = start
                self.fail("this bracket is never closed")
            return query
        query = self.term(self.token)
        self.index += 1
        return query

    def term(self, token: str) -> Query:
        if token == "*":
            return And(())
        if token.upper() in ("", ")", "AND", "OR", "NOT", "-") or (
            self.strict and _NEAR.fullmatch(token)
        ):
            self.fail("expected a word, a phrase or a hashtag")
        if token == '"':
            self.fail("this quote is never closed")
        prefix, token = token.endswith("*"), token.removesuffix("*")
        if not (token.endswith('"') or (token[0] == token[-1] == "#")):
            if sign := _LIST_SIGN.search(token):
                self.fail("join words with OR or AND, or put this sign in quotes", sign.start())
            if "*" in token:
                self.fail("a * can only end a word", token.index("*"))
        if token.startswith("#"):
            return Term("hashtag", self.value(token.strip("#"), "a hashtag"), prefix)
        if self.strict and token[0] + token[-1] == "{}":
            return self.words(token[1:-1], prefix, keep_case=True)
        if (field := _FIELD.match(token)) and (self.strict or "_" not in field[1]):
            if field[1].lower() == "case":
                return self.words(field[2], prefix, keep_case=True)
            if prefix:
                self.fail("a * can only end a word or a hashtag", len(token))
            return self.field(field[1].lower(), field[2])
        if self.strict and token[0] != '"' and (advice := false_operator(token)):
            self.fail(advice)
        return self.words(token, prefix)

    def words(self, token: str, prefix: bool, keep_case: bool = False) -> Query:
        words = self.value(token, "a word", keep_case)
        # 小米SU7 is as often written 小米 SU7.
        spellings = sorted({words, _SCRIPT_CHANGE.sub("", words), _SCRIPT_CHANGE.sub(" ", words)})
        terms = tuple(
            Term("text", fold(one), prefix, one) if keep_case else Term("text", one, prefix)
            for one in spellings
        )
        return Or(terms) if terms[1:] else terms[0]

    def field(self, name: str, value: str) -> Term:
        field, offset = FIELDS.get(name) or self.fail(UNKNOWN_FIELD), len(name) + 1
        if field in ("from", "to"):
            return Term(field, self.value(value.removeprefix("@"), f"an author after {name}:"))
        value = SYNONYMS.get(value.lower(), value.lower())
        if field == "lang" and not re.fullmatch("[a-z]{2,3}", value):
            self.fail("expected a language code, such as en or zh", offset)
        if field in COUNT_FIELDS and not re.fullmatch("[0-9]{1,12}", value):
            self.fail(f"expected a whole number, as in {name}:10", offset)
        if field in CHOICES and value not in CHOICES[field]:
            self.fail(f"{name}: takes one of {', '.join(CHOICES[field])}", offset)
        return Term(field, value)

    def value(self, token: str, expected: str, keep_case: bool = False) -> str:
        if len(token) > 1 and token[0] == token[-1] == '"':
            token = token[1:-1].replace('""', '"')
        # A stored word may be all invisible characters, which are now folded away.
        value = plain(token, keep_case).strip() or ("" if self.strict else token.strip())
        return value or self.fail(f"expected {expected}")
