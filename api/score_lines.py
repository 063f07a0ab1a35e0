"""Scores lines of input. A plain text is scored by itself, and lines that are posts in JSON make a
stream, in which earlier posts are the context of later ones."""

import codecs
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import groupby
from typing import TYPE_CHECKING, NamedTuple

import msgspec

from ..core.errors import MoodvaneError
from ..core.post import Post, ScoredPost
from ..core.text import printable
from ..ingest.limits import MAX_RECORD_BYTES
from ..models.explain import Explanation, explain_row
from ..models.memory import InMemoryHistory
from ..models.scorer import Scorer

if TYPE_CHECKING:
    from ..ingest.records import RecordDecoder

Result = tuple[ScoredPost, Explanation | None]


class _Record(NamedTuple):
    post: Post
    target: str


class _Target(msgspec.Struct):
    target: str | int | None = None


class LineScorer:
    def __init__(
        self, scorer: Scorer, toward: str, explain: bool, warn: Callable[[str], object]
    ) -> None:
        """`toward` is the target of each line that doesn't give its own."""
        self._scorer, self._toward, self._explain, self._warn = scorer, toward, explain, warn
        self._history = InMemoryHistory()
        self._ids: dict[bytes, str] = {}

    def score(self, lines: Iterable[str]) -> Iterator[Result]:
        """One result for each line, in order."""
        for kind, group in groupby(map(self._read, lines), type):
            yield from (self._of_texts if kind is str else self._of_posts)(list(group))  # type: ignore[arg-type]

    def _of_texts(self, texts: list[str]) -> Iterator[Result]:
        for post in self._scorer.score(texts, self._toward):
            yield post, self._scorer.explain(post) if self._explain else None

    def _of_posts(self, records: list[_Record]) -> Iterator[Result]:
        scorer, posts = self._scorer, [record.post for record in records]
        texts = scorer.read(posts)
        self._history.remember(
            scores := scorer.score_posts(posts, self._history.recall, texts=texts)
        )
        toward = scorer.named_targets(texts, scores.probabilities, [one.target for one in records])
        if self._explain:
            self._ids.update(zip(scores.keys, (post.id for post in posts), strict=True))
        for row, post in enumerate(scores.scored_posts(posts, toward)):
            why = self._explain and explain_row(scorer.models, post, scores, row, self._ids)
            yield post, why or None

    @cached_property
    def _decoder(self) -> "RecordDecoder":
        # Imported late: the readers take longer to load than a plain text takes to score.
        from ..ingest.records import RecordDecoder

        return RecordDecoder(need_time=False)

    def _read(self, line: str) -> _Record | str:
        if not (line.startswith(('{"', '{ "')) and line.rstrip().endswith("}")):
            return line
        batch = self._decoder.decode(line, place="")
        reason = batch.rejected[0].reason if batch.rejected else "not one post"
        if len(batch.posts) == 1:
            try:
                own = '"target"' in line and msgspec.json.decode(line, type=_Target).target
                return _Record(batch.posts[0], str(own or self._toward))
            except msgspec.DecodeError:
                reason = "its target is not a text"
        self._warn(f"unscored, {reason}: {printable(line[:80])}")
        return ""


def whole_lines(chunks: Iterable[bytes], encoding: str) -> Iterator[list[str]]:
    """The whole lines that each chunk completes."""
    rest = ""
    for text in codecs.iterdecode(chunks, encoding, errors="replace"):
        *lines, rest = (rest + text).split("\n")
        yield [line.removesuffix("\r") for line in lines]
        if len(rest) > MAX_RECORD_BYTES:
            raise MoodvaneError(
                f"a line is longer than {MAX_RECORD_BYTES:,} characters: give one post a line"
            )
    yield [rest] if rest else []
