"""Decodes JSON records, in whichever known format each one is."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

import msgspec

from ..core.errors import MoodvaneError
from ..core.post import Post
from .batch import Batch, Rejected, RowError
from .formats import envelopes, jetstream, own, x_v1, x_v2
from .formats.captures import Capture, captures, may_hold_captures
from .formats.ids import use_numeric_ids
from .formats.json_text import Piece, parse
from .limits import check
from .reading import ReadState
from .tables.flat import FlatRecords
from .tables.nesting import Flat, Nesting, flatten
from .tables.table import SAMPLE_ROWS

TOO_DEEP = "nested too deeply"


class Format(NamedTuple):
    name: str
    # Keys that each such record has.
    keys: set[str]
    decoder: msgspec.json.Decoder[Any]
    # Gives None if the record turns out to be something else.
    posts: Callable[[Any], list[Post] | None]


_Decoder = partial(msgspec.json.Decoder, strict=False)
_OWN = Format("Moodvane", {"text"}, msgspec.json.Decoder(own.Line), own.posts)
_FORMATS = (
    _OWN,
    Format("X API v1.1", {"id_str"}, _Decoder(x_v1.Tweet), x_v1.posts),
    Format("X API v2", {"data"}, _Decoder(x_v2.Page), x_v2.page_posts),
    Format("X API v2, flattened", {"id", "text"}, _Decoder(x_v2.Tweet), x_v2.flattened_posts),
    Format("Bluesky Jetstream", {"did", "time_us"}, _Decoder(jetstream.Event), jetstream.posts),
)


class JsonReader:
    """Reads JSON records as posts: in a known format if they have one, else by their keys."""

    def __init__(self, reading: ReadState) -> None:
        self._reading = reading
        # What --map and labels ask for is found only by name.
        self._formats = () if reading.options.mapping or reading.labelled else _FORMATS
        self._searching = not (reading.labelled or "text" in reading.options.mapping)
        # The format of the last record. The next is probably the same, and so needs no dict.
        self._expected: Format | None = None
        self._flat = FlatRecords(reading, self._sample)
        self._nesting = Nesting(reading.options.mapping.get("text", ""))
        self._pieces: Sequence[Piece] = ()
        self._sampled: list[Flat] | None = None

    @property
    def misfit(self) -> MoodvaneError | None:
        """Why records of the last batch fitted no layout, if some didn't."""
        return next(iter(self._flat.misfits.values()), None)

    def batch(self, pieces: Sequence[Piece]) -> Batch:
        """Reads the records of a file, which may shed light on each other."""
        self._pieces, self._sampled = pieces, None
        self._flat.misfits.clear()
        if self._expected is _OWN and (posts := self.own_posts([text for _, text in pieces])):
            return Batch(self._told_apart(posts))
        batch, name = Batch(), self._reading.findings.name
        for line, text in pieces:
            for reason, raw in self.add(text, batch):
                batch.rejected.append(Rejected(f"{name}:{line}", reason, raw))
        return batch

    def _told_apart(self, posts: list[Post]) -> list[Post]:
        for post in posts:
            if not post.id:
                self._reading.claims.tell_apart(post)
        return posts

    def own_posts(self, values: Sequence[bytes | str]) -> list[Post] | None:
        """One post for each value, or None unless all are exactly in our own format."""
        need_time = self._reading.need_time
        if self._reading.options.platform:
            return None
        try:
            lines = map(_OWN.decoder.decode, values)
            posts = [check(found[0], need_time) for line in lines if (found := own.posts(line))]
        except (msgspec.DecodeError, UnicodeError, TypeError, RecursionError, RowError):
            return None
        return posts if len(posts) == len(values) else None

    def add(self, text: str, batch: Batch) -> Iterable[tuple[str, str]]:
        """Adds a record's posts to the batch. Returns the reason and text of what is rejected."""
        if expected := self._expected:
            try:
                posts = expected.posts(expected.decoder.decode(text))
            except (msgspec.DecodeError, RecursionError):
                posts = None
            if posts is not None:
                return self._accept(posts, text, batch)
        try:
            return list(self._add_value(parse(text), text, batch))
        except RowError as error:
            return [(str(error), text)]
        except RecursionError:
            return [(TOO_DEEP, text)]

    def _accept(self, posts: list[Post], raw: str, batch: Batch) -> list[tuple[str, str]]:
        rejected = []
        for post in posts:
            try:
                post.platform = post.platform or self._reading.options.platform
                use_numeric_ids(post)
                batch.posts += self._told_apart([check(post, self._reading.need_time)])
            except RowError as error:
                text = raw if raw and len(posts) == 1 else msgspec.json.encode(post).decode()
                rejected.append((str(error), text))
        batch.ignored += not posts
        return rejected

    def _add_value(self, value: Any, text: str, batch: Batch) -> Iterator[tuple[str, str]]:
        """Adds the posts in a value. `text` is how it was written, or empty within a page."""
        if isinstance(value, dict) and (posts := self._typed(value, text)) is not None:
            yield from self._accept(posts, text, batch)
        elif self._searching and may_hold_captures(text) and (found := list(captures(value))):
            yield from self._add_captures(found, text, batch)
        elif (inner := self._nesting.contents(value)) is not None:
            batch.ignored += not inner
            for item in inner:
                yield from self._add_value(item, "", batch)
        elif not isinstance(value, dict):
            yield "not a JSON object", text or json.dumps(value)
        else:
            yield from self._add_flat(value, text, batch)

    def _add_captures(
        self, found: list[Capture], text: str, batch: Batch
    ) -> Iterator[tuple[str, str]]:
        posts, damaged = [], set()
        for name, read in found:
            self._reading.findings.saw(name)
            try:
                some = read()
            except msgspec.ValidationError:
                some = None
            if some is None:
                damaged.add(name)
            posts += some or []
        yield from ((f"holds a damaged post of {name}", text) for name in sorted(damaged))
        yield from self._accept(posts, text, batch) if posts or not damaged else ()

    def _add_flat(
        self, value: dict[str, Any], text: str, batch: Batch
    ) -> Iterator[tuple[str, str]]:
        record, first = flatten(value), len(batch.posts)
        try:
            self._flat.add(record, batch)
        except RowError as error:
            yield str(error), text or json.dumps(value, ensure_ascii=False)
        parent = batch.posts[first] if batch.posts[first:] else None
        for comment in self._nesting.comments(record):
            first = len(batch.posts)
            yield from self._add_value(comment, "", batch)
            if parent and batch.posts[first:]:
                _put_under(parent, batch.posts[first])

    def _typed(self, record: dict[str, Any], text: str) -> list[Post] | None:
        self._expected = None
        for candidate in self._formats:
            if candidate.keys <= record.keys():
                kind, strict = candidate.decoder.type, candidate.decoder.strict
                with suppress(msgspec.ValidationError):
                    posts = candidate.posts(msgspec.convert(record, kind, strict=strict))
                    if posts is not None:
                        self._expected = candidate if text else None
                        self._reading.findings.saw(candidate.name)
                        return posts
        if ("delete" in record or "reason" in record) and not self._reading.labelled:
            deleted = envelopes.deletion(record)
            return [deleted] if deleted else None
        return None

    def _sample(self) -> list[Flat]:
        if self._sampled is None:
            pending: list[Any] = []
            for _, text in self._pieces[:SAMPLE_ROWS]:
                with suppress(RowError, RecursionError):
                    pending.append(parse(text))
            self._sampled = []
            for value in pending:  # which grows as pages are opened
                if (inner := self._nesting.contents(value)) is not None:
                    pending += inner[:SAMPLE_ROWS]
                elif isinstance(value, dict) and len(self._sampled) < SAMPLE_ROWS:
                    self._sampled.append(record := flatten(value))
                    pending += self._nesting.comments(record)[:SAMPLE_ROWS]
        return self._sampled


def _put_under(parent: Post, comment: Post) -> None:
    """Gives a comment what its place within another post says of it."""
    comment.platform = comment.platform or parent.platform
    if not comment.parent_id and parent.id:
        comment.parent_id, comment.kind = parent.id, "reply"
        comment.conversation_id = comment.conversation_id or parent.conversation_id
    if comment.parent_id == parent.id:
        comment.parent_author, comment.parent_author_name = parent.author, parent.author_name
