"""Works out how one table is laid out: which column holds what, and how its times are read."""

import re

from ...core.durations import DAY
from ...core.errors import MoodvaneError
from ..batch import NoText, NotPosts, RowError
from ..formats.ids import clean_id
from ..notes import map_option
from ..reading import ReadState
from .columns import (
    Row,
    are_comments,
    are_counts,
    candidates,
    choose,
    describe,
    field_named,
    find,
    wordiest,
)
from .detect_times import detect_times
from .dialects import DIALECT_NAMES, TWARC_CSV, Dialect
from .identity import Identity
from .names import POST_ID_NAMES, simple
from .text_columns import TextColumns
from .unknown_columns import UnknownColumns

_PLATFORMS = {
    **dict.fromkeys(["twitter", "推特"], "x"),
    **dict.fromkeys(["微博", "新浪微博", "sina weibo"], "weibo"),
}
_SITES = {
    "weibo": re.compile(r"weibo\.c(?:om|n)/"),
    "x": re.compile(r"[/.](?:twitter|x)\.com/"),
    "bluesky": re.compile(r"^at://|//bsky\.app/"),
    "reddit": re.compile(r"^/r/|[/.]reddit\.com/r/"),
}


class Layout:
    """The layout that a sample shows. Rows end with one more cell, which absent fields read."""

    def __init__(
        self, columns: Row, sample: list[Row], dialect: Dialect, reading: ReadState
    ) -> None:
        self.dialect = dialect
        mapping = _present(columns, sample, reading)
        if dialect.own:  # nothing is guessed, and `language` is not the platform's claim
            mapping = {name: name if name in columns else "" for name in ("id", "lang")} | mapping
        self.fields = fields = choose(columns, sample, mapping)
        _require_text(columns, [] if dialect.own else sample, fields, mapping)
        fixed = set(map(field_named, mapping))
        unknown = UnknownColumns(columns, [] if dialect.own else sample, fields, fixed)
        self._find_times_and_id(columns, sample, unknown, reading)
        unknown.find_others()
        # Rows that name a post beside their own id are comments on it.
        under = simple(columns[fields["conversation_id"]]) if "conversation_id" in fields else ""
        self.are_comments = are_comments(columns) or (under in POST_ID_NAMES and "id" in fields)
        self.has_parents = any(clean_id(row[fields.get("parent_id", -1)]) for row in sample)

        free = [index for index in range(len(columns)) if index not in fields.values()]
        named = candidates(columns, mapping)["text"]
        others = (
            [] if "text" in fixed else [i for i in named if i in free and not are_counts(sample, i)]
        )
        unknown_names = [i for i in free if simple(columns[i]) not in DIALECT_NAMES]
        unused = [] if "text" in fixed else unknown_names
        self.texts = TextColumns(sample, fields, others, unused, escaped=dialect is TWARC_CSV)
        doubtful = unknown.doubtful_id or self._shares_ids(sample)
        self.identity = Identity(sample, fields, self._content, reading, dialect.own, doubtful)
        # Every column that a row is read by.
        self.read = sorted({*fields.values(), *self.timing.columns, *self.texts.others})

        findings = reading.findings
        mapped = {field: columns[index] for field, index in fields.items()}
        mapped["time"] = " + ".join(columns[index] for index in self.timing.columns) or "(the id)"
        findings.mapping, findings.columns = mapped | findings.mapping, columns
        findings.told_by_values |= {mapped[field]: field for field in unknown.found}
        findings.unused |= unknown.left_unused(self.read)
        for column in findings.unused.keys() & findings.mapping.values():
            del findings.unused[column]  # other records of the file are read by it

    def _find_times_and_id(
        self, columns: Row, sample: list[Row], unknown: UnknownColumns, reading: ReadState
    ) -> None:
        """Finds the times, which show the column of ids, which settles what they leave open."""

        def detect() -> None:
            platform = self.dialect.platform or reading.options.platform
            platform = platform or _site(sample, self.fields)
            self.timing, self.platform = detect_times(
                columns, sample, self.fields, platform, reading
            )

        try:
            detect()
        except MoodvaneError:
            if not unknown.find_id([None] * len(sample)):
                raise
            detect()
        else:
            if unknown.find_id(map(self._seconds, sample)):
                detect()
        if self.dialect.own:
            self.platform = reading.options.platform
            self.timing.shift = self.timing.only_dates = False

    def _seconds(self, row: Row) -> float | None:
        try:
            moment, _ = self.timing.read(row)
        except RowError:
            return None
        return moment.timestamp() if moment else None

    def _shares_ids(self, sample: list[Row]) -> bool:
        """Whether one id stands for different texts at different times, and so for no one post."""
        if self.timing.trust_ids or "id" not in self.fields:
            return False
        first: dict[str | None, Row] = {}
        text = self.fields["text"]
        for row in sample:
            post_id = clean_id(row[self.fields["id"]])
            other = first.setdefault(post_id, row)
            differs = post_id and other[text][:20] != row[text][:20]
            if differs and abs((self._seconds(other) or 0) - (self._seconds(row) or 0)) > 120:
                return True
        return False

    def _content(self, row: Row) -> str:
        """The day, author and text, by which two rows with one doubtful id are compared."""
        author, text = row[self.fields.get("author", -1)], row[self.fields["text"]]
        day = (self._seconds(row) or 0) // DAY
        return f"{day}\0{author.strip()}\0{row[self.texts.title]}\0{text.strip()}"


def platform_named(name: str) -> str:
    name = name.strip().lower()
    return _PLATFORMS.get(name, name)


def _site(sample: list[Row], fields: dict[str, int]) -> str:
    """The platform that the first row names, or that its link or id is of."""
    first = {field: row[index] for row in sample[:1] for field, index in fields.items()}
    links = (first.get(field, "") for field in ("url", "id"))
    linked = (name for link in links for name, site in _SITES.items() if site.search(link))
    return next(linked, platform_named(first.get("platform", "")))


def _present(columns: Row, sample: list[Row], reading: ReadState) -> dict[str, str]:
    """The user's mapping. In one file among others, it may name columns that only they have."""
    mapping = reading.options.mapping
    absent = [column for column in mapping.values() if column and find(column, columns) is None]
    if absent and not reading.among_others:
        raise MoodvaneError(f"no column {absent[0]!r}. {describe(columns, sample)}")
    reading.findings.absent = absent
    return {field: column for field, column in mapping.items() if column not in absent}


def _require_text(
    columns: Row, sample: list[Row], fields: dict[str, int], mapping: dict[str, str]
) -> None:
    worded = ("text", "title", "parent_id", "repost_of", "original_text")
    cells = (row[fields[field]] for row in sample for field in worded if field in fields)
    if "text" in fields and (len(sample) < 5 or any(cells) or "text" in mapping):
        return
    column = wordiest(columns, sample)
    advice = f"Name it, as in {map_option('text', column)}; the same goes for time, author and id. "
    # A table with times is probably one of posts, and must not be passed over in a folder.
    raise (NoText if "time" in fields else NotPosts)(
        f"found no column of post texts. {advice if column else ''}{describe(columns, sample)}"
    )
