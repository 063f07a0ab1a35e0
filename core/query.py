"""The topic query language: text in, a tree of terms out. docs/topics.md is its manual."""

import re
import unicodedata
from collections.abc import Iterable
from typing import Literal, NoReturn

from msgspec import Struct

from .errors import MoodvaneError
from .text import HAN, fold, printable

MAX_LENGTH = 20_000
MAX_NESTING = 32

Field = Literal["text", "hashtag", "from", "lang"]


class Term(Struct, frozen=True):
    field: Field
    value: str
    prefix: bool = False


class Not(Struct, frozen=True):
    part: "Query"


class And(Struct, frozen=True):
    """With no parts, it matches every post."""

    parts: tuple["Query", ...]


class Or(Struct, frozen=True):
    parts: tuple["Query", ...]


Query = Term | Not | And | Or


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
_PLAIN_SIGNS = str.maketrans("（）“”＂＃＊：－｜", '()"""#*:-|')
_TOKEN = re.compile(
    r"""[()-]
    | (?:(?i:from):)? "(?:[^"]|"")*"\*?
    | \#[^\s#] (?:(?!\s(?:OR|AND|NOT)\s)[^#])* (?<![\s(-])\# (?![^\s)])
    | [^\s()"]+
    | " """,
    re.VERBOSE,
)
_LIST_SIGN = re.compile(r"(?<!\d)[,，]|[,，](?!\d)|[、;；|]|^&+$")
_SCRIPT_CHANGE = re.compile(rf"(?<=[{HAN}]) ?(?=[a-z0-9])|(?<=[a-z0-9]) ?(?=[{HAN}])")


def parse(text: str) -> Query:
    if len(text) > MAX_LENGTH:
        raise QueryError(f"a query can have {MAX_LENGTH:,} characters at most", text, MAX_LENGTH)
    if damaged := re.search("[\ud800-\udfff]", text):
        raise QueryError("this is not valid Unicode", text, damaged.start())
    return _Parser(text).whole()


def any_of(phrases: Iterable[str]) -> str:
    """A query for posts that hold one of these phrases, whatever signs are in them."""
    quoted = (phrase.translate(_PLAIN_SIGNS).replace('"', '""') for phrase in phrases)
    return " OR ".join(f'"{phrase}"' for phrase in quoted)


def plain(text: str) -> str:
    """The form in which terms and posts are compared: folded, with single spaces."""
    text = fold(text)
    if not text.isascii():
        text = text.replace("“", '"').replace("”", '"')
    return text if "  " not in text and text.isprintable() else " ".join(text.split())


class _Parser:
    """Recursive descent. NOT binds tightest, then AND, then OR."""

    def __init__(self, text: str) -> None:
        self.text = text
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
        start, position = self.index, self.tokens[self.index][1]
        if self.token == "-" and not self.text[position + 1 : position + 2].strip():
            self.fail("put the minus right before the word to leave out")
        if self.token.upper() == "NOT" != self.token:
            self.fail('write NOT to leave something out, or "not" to look for the word')
        if self.take("NOT", "-"):
            return Not(self.single(depth + 1))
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
        if token.upper() in ("", ")", "AND", "OR"):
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
        if field := re.match(r"([A-Za-z]+):(?!//)(.*)", token, re.DOTALL):
            if prefix:
                self.fail("a * can only end a word or a hashtag", len(token))
            return self.field(field[1].lower(), field[2])
        words = self.value(token, "a word")
        # 小米SU7 is as often written 小米 SU7.
        spellings = {words, _SCRIPT_CHANGE.sub("", words), _SCRIPT_CHANGE.sub(" ", words)}
        terms = tuple(Term("text", spelling, prefix) for spelling in sorted(spellings))
        return Or(terms) if terms[1:] else terms[0]

    def field(self, name: str, value: str) -> Term:
        if name == "from":
            return Term("from", self.value(value.removeprefix("@"), "an author after from:"))
        if name != "lang":
            self.fail("the only fields are from: and lang:; put other text with a colon in quotes")
        if not re.fullmatch("[A-Za-z]{2,3}", value):
            self.fail("expected a language code, such as en or zh", len("lang:"))
        return Term("lang", value.lower())

    def value(self, token: str, expected: str) -> str:
        if token.startswith('"'):
            token = token[1:-1].replace('""', '"')
        return plain(token).strip() or self.fail(f"expected {expected}")
