"""Decodes JSON records, in whichever known format each one is."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import msgspec

from ..core.errors import MoodvaneError
from ..core.post import Post
from .batch import Batch, Rejected, RowError
from .formats import envelopes, jetstream, own, x_v1, x_v2
from .formats.json_text import Piece, parse
from .limits import MAX_RECORD_BYTES, TOO_LONG, check
from .options import ReadOptions
from .reading import Findings, Reading
from .tables.flat import Flat, FlatRecords, flatten
from .tables.names import NAMES, simple
from .tables.table import SAMPLE_ROWS

TOO_DEEP = "nested too deeply"
_TEXT_NAMES = frozenset(NAMES["text"])


class Format(NamedTuple):
    name: str
    # Keys that each such record has.
    keys: set[str]
    decoder: msgspec.json.Decoder[Any]
    # Gives None if the record turns out to be something else.
    posts: Callable[[Any], list[Post] | None]


_Decoder = msgspec.json.Decoder
_OWN = Format("Moodvane", {"text"}, _Decoder(own.Line), own.posts)
_FORMATS = (
    _OWN,
    Format("X API v1.1", {"id_str"}, _Decoder(x_v1.Tweet), x_v1.posts),
    Format("X API v2", {"data"}, _Decoder(x_v2.Page), x_v2.page_posts),
    Format("X API v2, flattened", {"id", "text"}, _Decoder(x_v2.Tweet), x_v2.flattened_posts),
    Format("Bluesky Jetstream", {"did", "time_us"}, _Decoder(jetstream.Event), jetstream.posts),
)


class JsonReader:
    def __init__(self, reading: Reading) -> None:
        self._reading = reading
        # What --map and labels ask for is found only by name.
        self._formats = () if reading.options.mapping or reading.labelled else _FORMATS
        # The format of the last record. The next is probably the same, and so needs no dict.
        self._expected: Format | None = None
        self._flat = FlatRecords(reading, self._sample)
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
        batch, name = Batch(), self._reading.findings.name
        for line, text in pieces:
            for reason, raw in self.add(text, batch):
                batch.rejected.append(Rejected(f"{name}:{line}", reason, raw))
        return batch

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
                batch.posts.append(check(post, self._reading.need_time))
            except RowError as error:
                text = raw if raw and len(posts) == 1 else msgspec.json.encode(post).decode()
                rejected.append((str(error), text))
        batch.ignored += not posts
        return rejected

    def _add_value(self, value: Any, text: str, batch: Batch) -> Iterator[tuple[str, str]]:
        """`text` is the value as it was written, or empty for one within a page."""
        if isinstance(value, dict) and (posts := self._typed(value, text)) is not None:
            yield from self._accept(posts, text, batch)
        elif (inner := self._contents(value)) is not None:
            batch.ignored += not inner
            for item in inner:
                yield from self._add_value(item, "", batch)
        elif not isinstance(value, dict):
            yield "not a JSON object", text or json.dumps(value)
        else:
            try:
                self._flat.add(flatten(value), batch)
            except RowError as error:
                yield str(error), text or json.dumps(value, ensure_ascii=False)

    def _typed(self, record: dict[str, Any], text: str) -> list[Post] | None:
        self._expected = None
        for candidate in self._formats:
            if candidate.keys <= record.keys():
                with suppress(msgspec.ValidationError):
                    posts = candidate.posts(msgspec.convert(record, candidate.decoder.type))
                    if posts is not None:
                        self._expected = candidate if text else None
                        self._reading.findings.saw(candidate.name)
                        return posts
        if ("delete" in record or "reason" in record) and not self._reading.labelled:
            deleted = envelopes.deletion(record)
            return [deleted] if deleted else None
        return None

    def _contents(self, value: Any) -> list[Any] | None:
        if isinstance(value, list):
            return value
        if not isinstance(value, dict) or isinstance(value.get("text"), str):
            return None
        inner = envelopes.contents(value)
        if inner is None:
            return None
        mapped = simple(self._reading.options.mapping.get("text", ""))
        names = {simple(key) for key, item in flatten(value).items() if isinstance(item, str)}
        top = {simple(key) for key, item in value.items() if isinstance(item, str)}
        is_post = mapped in names or not _TEXT_NAMES.isdisjoint(top - {"message"})
        return None if is_post else inner

    def _sample(self) -> list[Flat]:
        if self._sampled is None:
            pending: list[Any] = []
            for _, text in self._pieces[:SAMPLE_ROWS]:
                with suppress(RowError, RecursionError):
                    pending.append(parse(text))
            self._sampled = []
            for value in pending:  # which grows as pages are opened
                if (inner := self._contents(value)) is not None:
                    pending += inner[:SAMPLE_ROWS]
                elif isinstance(value, dict) and len(self._sampled) < SAMPLE_ROWS:
                    self._sampled.append(flatten(value))
        return self._sampled


class RecordDecoder:
    """For records that arrive one by one. Each is read alike whatever came before it."""

    def __init__(self, options: ReadOptions | None = None, need_time: bool = True) -> None:
        self._reading = Reading(options or ReadOptions(), Findings(""), need_time)
        self._reader = JsonReader(self._reading)

    def decode(self, value: bytes | str | dict[str, Any] | list[Any], place: str = "") -> Batch:
        """Whatever can't be read is rejected, never raised."""
        try:
            value = value if isinstance(value, bytes | str) else json.dumps(value)
        except RecursionError:
            return Batch(rejected=[Rejected(place, TOO_DEEP, "")])
        data = value if isinstance(value, bytes) else value.encode(errors="replace")
        text = data[:MAX_RECORD_BYTES].decode("utf-8-sig", errors="replace")
        batch = Batch()
        self._reading.id_owners.clear()
        too_long = len(data) > MAX_RECORD_BYTES
        rejected = [(TOO_LONG, text[:1000])] if too_long else self._reader.add(text, batch)
        batch.rejected = [Rejected(place, reason, raw) for reason, raw in rejected]
        return batch

    def own_posts(self, values: Sequence[bytes]) -> list[Post] | None:
        """One post for each value, or None unless all are in our own format."""
        decode, need_time = _OWN.decoder.decode, self._reading.need_time
        try:
            found = [own.posts(decode(value)) for value in values if len(value) <= MAX_RECORD_BYTES]
            posts = [check(one[0], need_time) for one in found if one]
        except (ValueError, TypeError, RecursionError, RowError, msgspec.DecodeError):
            return None
        return posts if len(posts) == len(values) else None
