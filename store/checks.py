"""The posts that were drawn at random for an analyst to label, and the answers.

A check holds no text, and changes neither its post nor the rollups.
"""

import time
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from itertools import chain
from typing import Literal

import msgspec
import numpy as np
import pyarrow as pa
from msgspec import Struct
from msgspec.structs import asdict, replace

from ..core.post import GENRES, Genre, Label
from ..core.settings.topics import Measure
from .columns import flat, keys_of, pairs
from .redis.transaction import Conflict, Transaction
from .redis.workspace import Workspace
from .toward import TOWARD_COLUMNS, TopicMeasure

CHECKS = "checks"
# What `traits_of` reads.
TRAIT_COLUMNS = ("key", "time", "platform", "language", "genre", *TOWARD_COLUMNS)

Answer = Literal["negative", "neutral", "positive", "skip"]


class Filters(Struct, frozen=True):
    """None is any."""

    platform: str | None = None
    language: str | None = None
    genre: Genre | None = None

    def takes_in(self, other: "Filters") -> bool:
        return all(value in (None, getattr(other, name)) for name, value in asdict(self).items())


class Frame(Struct, frozen=True):
    """The posts of a topic from which a draw was made."""

    start: float
    end: float
    filters: Filters


class Traits(Struct):
    """What the estimate needs to know of a post, even after it has expired."""

    time: float
    filters: Filters
    # What it adds to the model's shares: negative, neutral and positive.
    modelled: list[float]


class Check(Struct):
    key: bytes
    series: int
    measure: Measure
    frame: Frame
    post: Traits
    # On the wall clock.
    drawn_at: float
    # None while it waits.
    answer: Answer | None = None
    answered_at: float = 0.0

    @property
    def sample(self) -> TopicMeasure:
        return TopicMeasure(self.series, self.measure)

    @property
    def label(self) -> Label | None:
        return None if self.answer == "skip" else self.answer


_decode = msgspec.msgpack.Decoder(list[Check]).decode


class Checks:
    """One hash, with each post's checks under its key."""

    def __init__(self, space: Workspace) -> None:
        self._space = space

    def by_sample(self) -> dict[TopicMeasure, list[Check]]:
        """Every check, in the order of drawing."""
        held = self._space.redis.hvals(self._space.key(CHECKS))
        found: dict[TopicMeasure, list[Check]] = {}
        for check in sorted(chain(*map(_decode, held)), key=lambda check: check.drawn_at):
            found.setdefault(check.sample, []).append(check)
        return found

    def save(
        self, transaction: Transaction, checks: Sequence[Check], in_place_of: Mapping[bytes, Check]
    ) -> None:
        """Adds checks of distinct posts. It fails unless each replaces just what the caller saw."""
        new = {check.key: check for check in checks}

        def replaced(key: bytes, held: list[Check]) -> list[Check]:
            sample = new[key].sample
            if next((one for one in held if one.sample == sample), None) != in_place_of.get(key):
                raise Conflict("another process keeps changing the checks: try again")
            return [*(one for one in held if one.sample != sample), new[key]]

        self._change(transaction, new, replaced)

    def answer(self, transaction: Transaction, check: Check, answer: Answer | None) -> Check:
        """With no answer, the check waits again, in its old place."""
        answered = replace(check, answer=answer, answered_at=time.time() if answer else 0.0)
        self.save(transaction, [answered], {check.key: check})
        return answered

    def remove(self, transaction: Transaction, sample: TopicMeasure, keys: Sequence[bytes]) -> None:
        self._change(transaction, keys, lambda _, held: [c for c in held if c.sample != sample])

    def follow(self, transaction: Transaction, table: pa.Table) -> None:
        """Gives the checks of posts that were scored again their new scores."""
        keys = keys_of(table)
        held = self._space.fetch(CHECKS, keys)
        rows = {key: row for row, key in enumerate(keys) if held[row]}

        def renewed(key: bytes, checks: list[Check]) -> Iterator[Check]:
            post = table[rows[key] : rows[key] + 1]
            for check in (one for one in checks if one.series in pairs(post)[1]):
                check.post = traits_of(post, check.sample).get(key, check.post)
                yield check

        self._change(transaction, rows, lambda key, checks: list(renewed(key, checks)))

    def _change(
        self,
        transaction: Transaction,
        keys: Collection[bytes],
        change: Callable[[bytes, list[Check]], list[Check]],
    ) -> None:
        held = dict(zip(keys, self._space.fetch(CHECKS, list(keys)), strict=True))
        new = {key: change(key, _decode(old) if old else []) for key, old in held.items()}
        transaction.expect(CHECKS, held)
        transaction.put(
            CHECKS, {k: msgspec.msgpack.encode(some) for k, some in new.items() if some}
        )
        transaction.remove(CHECKS, [key for key, some in new.items() if not some])


def traits_of(table: pa.Table, sample: TopicMeasure) -> Mapping[bytes, Traits]:
    """The traits of those of a topic's posts that have a label, in the table's order."""
    sentiments = sample.read(table)
    genres = np.array([*GENRES, None])[flat(table, "genre")].tolist()
    filters = map(Filters, table["platform"].to_pylist(), table["language"].to_pylist(), genres)
    traits = map(Traits, table["time"].to_pylist(), filters, sentiments.modelled.tolist())
    found = zip(keys_of(table), traits, sentiments.labels >= 0, strict=True)
    return {key: one for key, one, scored in found if scored}
