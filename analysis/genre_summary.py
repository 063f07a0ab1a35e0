"""A topic's sentiment genre by genre, so that people's is seen apart from the media's."""

from ..core.post import GENRES, Genre
from .scope import Scope
from .series import TopicSeries
from .series_loading import load_series, with_checks


def by_genre(scope: Scope) -> dict[Genre, TopicSeries]:
    """The topic over the period, whatever genre the query asks for."""
    edges, found = scope.buckets()[0], {}
    for genre in GENRES:
        narrowed = scope.asking(genre=genre)
        found[genre] = with_checks(narrowed, load_series(narrowed, [scope.topic], edges)[0])
    return found
