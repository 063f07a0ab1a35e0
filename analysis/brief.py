"""The figures of a brief: one topic over one period, and why it looks as it does."""

from itertools import chain

from msgspec import Struct

from ..core.post import Genre
from .drivers import Group, Rise, drivers
from .genre_summary import by_genre
from .incidents import IncidentRow, as_rows
from .listings import NoteRow, note_rows
from .post_rows import KeyedPost, keyed
from .scope import Scope
from .series_rows import Figures, SummaryRow, period_figures, summary_row
from .topic_summary import topic_summaries

POSTS = 10


class GroupRow(Struct):
    """An author's posts, a thread, or copies of one text, with a post that stands for them."""

    posts: int
    negative_share: float
    post: KeyedPost


class Brief(Struct):
    summary: SummaryRow
    genres: dict[Genre, Figures]
    incidents: list[IncidentRow]
    notes: list[NoteRow]
    # The rest is of these: the stored posts that pass the filters.
    stored_posts: int
    terms: list[Rise]
    hashtags: list[Rise]
    authors: list[GroupRow]
    threads: list[GroupRow]
    copies: list[GroupRow]


def brief(scope: Scope) -> Brief:
    """What happened in one topic, and why: its figures, incidents and notes, the terms and hashtags
    that rose, its most active authors and threads, and its most shared posts.

    A term's `now` and `before` are shares of a sample of the posts, in this period and in as much
    time before it. `query`, `label`, `emotion`, `author` and `thread` narrow the posts, and not
    `summary` or `genres`, which has the same figures for each genre.
    """
    (summary,) = topic_summaries(scope, [scope.topic])
    why = drivers(scope, scope.query.limit or POSTS)
    notes = chain.from_iterable(note_rows(scope))
    return Brief(
        summary=summary_row(scope, summary),
        genres={genre: period_figures(scope, one) for genre, one in by_genre(scope).items()},
        incidents=as_rows(scope, summary.incidents),
        notes=[note for note in notes if note.topic == scope.topic],
        stored_posts=why.total,
        terms=list(map(_rounded, why.terms)),
        hashtags=list(map(_rounded, why.hashtags)),
        authors=list(map(_row, why.authors)),
        threads=list(map(_row, why.threads)),
        copies=list(map(_row, why.copies)),
    )


def _rounded(rise: Rise) -> Rise:
    return Rise(rise.text, round(rise.now, 4), rise.before and round(rise.before, 4))


def _row(group: Group) -> GroupRow:
    return GroupRow(group.size, round(group.negative, 4), keyed([group.post])[0])
