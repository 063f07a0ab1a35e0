"""Turns the rows of one table into posts."""

import re
from collections.abc import Callable
from operator import itemgetter
from typing import cast, get_args

from ...core.errors import MoodvaneError
from ...core.post import Action, Kind, Original, Post
from ..batch import Batch, NotPosts, RowError
from ..formats.ids import clean_id
from ..formats.markup import plain_text, without_page_furniture
from ..formats.numbers import count
from ..formats.x_v1 import as_retweet, is_retweet
from ..limits import check
from ..reading import ReadState
from .columns import Row, are_comments, choose, describe, wordiest
from .detect_times import survey
from .identity import Identity
from .names import LABEL_FIELDS, TWARC_CSV, Dialect, simple

_PLATFORMS = {
    "twitter": "x",
    "推特": "x",
    "微博": "weibo",
    "新浪微博": "weibo",
    "sina weibo": "weibo",
}
_SITES = {"weibo": re.compile(r"weibo\.c(?:om|n)/"), "x": re.compile(r"[/.](?:twitter|x)\.com/")}
_NUMBER = re.compile(r"\d+")
_CORE = "text author author_name url bid platform lang likes reposts replies"
_LINKS = "conversation_id parent_id parent_text repost_of reposted_from quote_of original_url"
_ORIGINAL = "original_text original_id original_author original_author_name"


class Layout:
    """Rows must be as wide as the columns, plus one empty cell, which absent fields read."""

    def __init__(
        self, columns: Row, sample: list[Row], dialect: Dialect, reading: ReadState
    ) -> None:
        mapping = reading.options.mapping
        if dialect.own:  # nothing is guessed, and `language` is not the platform's claim
            mapping = {name: name if name in columns else "" for name in ("id", "lang")} | mapping
        self.fields = fields = choose(columns, sample, mapping)
        _require(columns, [] if dialect.own else sample, fields, mapping)
        self._reading, self._dialect, self._own = reading, dialect, dialect.own
        self._comments = are_comments(columns)
        platform = dialect.platform or reading.options.platform or _site(sample, fields)
        self._timing, found = survey(columns, sample, fields, platform, reading)
        self._platform = reading.options.platform if self._own else found
        if self._own:
            self._timing.shift = self._timing.only_dates = False
        self._identity = Identity(sample, fields, self._content, reading, self._own)

        def cells(names: str) -> Callable[[Row], tuple[str, ...]]:
            first, second, *rest = (fields.get(name, -1) for name in names.split())
            return itemgetter(first, second, *rest)

        self._core, self._links, self._original = cells(_CORE), cells(_LINKS), cells(_ORIGINAL)
        self._labels, self._state = cells(" ".join(LABEL_FIELDS)), cells("kind action date_only")
        self._edits = fields.get("edits", -1)
        mapped = {field: columns[index] for field, index in fields.items()}
        mapped["time"] = " + ".join(columns[index] for index in self._timing.columns) or "(the id)"
        reading.findings.mapping = mapped | reading.findings.mapping
        reading.findings.columns = columns

    def add(self, row: Row, batch: Batch) -> None:
        batch.posts.append(post := check(self._post(row), self._reading.need_time))
        if not post.id:
            self._identity.tell_apart(post, row, self._timing.is_spelt_out(row))
        if self._reading.labelled:
            label, score, target = self._labels(row)
            batch.labels.append((label, score, target))

    def _content(self, row: Row) -> str:
        """The text, author and day, by which two rows with one doubtful id are compared."""
        try:
            moment, _ = self._timing.read(row)
        except RowError:
            moment = None
        text, author = (row[self.fields.get(field, -1)].strip() for field in ("text", "author"))
        return f"{moment and moment.date()}\0{author}\0{text}"

    def _post(self, row: Row) -> Post:
        text, author, name, url, bid, platform, lang, *counts = self._core(row)
        try:
            moment, date_only = self._timing.read(row)
        except RowError:
            if self._reading.need_time:
                raise
            moment, date_only = None, False
        post = Post(
            text,
            self._identity.post(row, bid or url),
            moment,
            clean_id(author) or "",
            name,
            platform=platform or self._platform,
            lang=lang,
            url=url,
            likes=count(counts[0]),
            reposts=count(counts[1]),
            replies=count(counts[2]),
            date_only=date_only,
        )
        links, original = self._links(row), self._original(row)
        if any(original):
            post.original = self._embedded(*original)
        if any(links):
            self._link(post, *links)
        if self._own:
            self._restore(post, *self._state(row))
        else:
            self._tidy(post, row)
        return post

    def _embedded(self, text: str, post_id: str, author: str, name: str) -> Original | None:
        if not text and not self._own:
            return None
        words = text if self._own else plain_text(text)
        return Original(words, clean_id(post_id) or "", clean_id(author) or "", name)

    def _link(self, post: Post, *cells: str) -> None:
        root, answered, parent_text, reposted, hop, quoted, url = cells
        parent = self._identity.parent
        post.conversation_id = parent(root)
        post.parent_text = parent_text if self._own else plain_text(parent_text)
        if reposted := parent(reposted, url if reposted else ""):
            # It is the original's likes that X gives with a retweet.
            if post.platform == "x":
                post.likes = post.reposts = post.replies = 0
            post.parent_id, post.kind = parent(hop) or reposted, "repost"
            # Weibo names the root of the chain, and X gives a retweet a conversation of its own.
            post.conversation_id = "" if post.platform == "x" else reposted
        elif quoted := parent(quoted, url):
            post.parent_id, post.kind = quoted, "quote"
        if post.original and not post.original.id:
            post.original.id = reposted or quoted
        answered = parent(answered)
        if self._comments and not answered:
            answered = post.conversation_id
        if answered and not reposted and (self._own or answered != post.id):
            post.parent_id, post.kind = answered, "reply"

    def _restore(self, post: Post, kind: str, action: str, date_only: str) -> None:
        if action and action not in get_args(Action):
            raise RowError("an action other than create, edit or delete")
        post.kind = cast(Kind, kind) if kind in get_args(Kind) else "post"
        post.action = cast(Action, action or "create")
        post.date_only = post.date_only or date_only.lower() == "true"

    def _tidy(self, post: Post, row: Row) -> None:
        text = post.text.replace("\\n", "\n") if self._dialect is TWARC_CSV else post.text
        post.text, post.author_name = plain_text(text), post.author_name.strip()
        post.author = post.author or post.author_name
        post.lang, post.url = post.lang.strip(), post.url.strip()
        if post.platform != self._platform:
            platform = post.platform.strip().lower()
            post.platform = _PLATFORMS.get(platform, platform)
        if post.platform == "weibo":
            post.text = without_page_furniture(post.text, post.author_name)
        elif post.platform == "x":
            if post.kind == "repost" or (post.kind == "post" and is_retweet(post.text)):
                as_retweet(post, post.original)
            if row[self._edits] and (first := _NUMBER.search(row[self._edits])):
                post.action = "create" if first[0] == post.id or not post.id else "edit"
                post.id = first[0]
        if not (post.text or post.original or post.parent_id or post.created_at):
            raise RowError("no text")


def _site(sample: list[Row], fields: dict[str, int]) -> str:
    """The platform that the first row names, or that its link is to."""
    first = {field: row[index] for row in sample[:1] for field, index in fields.items()}
    linked = (name for name, site in _SITES.items() if site.search(first.get("url", "")))
    named = first.get("platform", "").strip().lower()
    return next(linked, _PLATFORMS.get(named, named))


def _require(
    columns: Row, sample: list[Row], fields: dict[str, int], mapping: dict[str, str]
) -> None:
    for column in filter(None, mapping.values()):
        if simple(column) not in map(simple, columns):
            raise MoodvaneError(f"no column {column!r}. {describe(columns, sample)}")
    worded = [fields[f] for f in ("text", "parent_id", "repost_of", "original_text") if f in fields]
    blank = len(sample) >= 5 and not any(row[index] for row in sample for index in worded)
    if "text" not in fields or (blank and "text" not in mapping):
        # A table with times is probably one of posts, and must not be passed over in a folder.
        raise (MoodvaneError if "time" in fields else NotPosts)(
            "found no column of post texts. Name it, as in "
            f"--map text={wordiest(columns, sample)}; the same goes for time, author and id. "
            + describe(columns, sample)
        )
