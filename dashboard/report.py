"""A brief on one topic and period: one HTML file with no script, which fetches nothing."""

from typing import Any

from ..analysis.brief import POSTS
from ..analysis.drivers import drivers
from ..analysis.genre_summary import by_genre
from ..analysis.scope import Scope
from ..analysis.topic_summary import topic_summaries
from ..store.redis.notes import Notes
from .figures import topic_chart
from .pages import STYLE, page
from .scope import PageScope, wording_for
from .view import View


def topic_figures(scope: PageScope) -> dict[str, Any]:
    """What the top of a topic's page and of its brief both show."""
    (summary,) = topic_summaries(scope, [scope.topic])
    notes = Notes(scope.store).between(scope.topic, *scope.period)
    chart = topic_chart(scope, summary, notes)
    return {"summary": summary, "notes": notes, "chart": chart, "genres": by_genre(scope)}


def report(scope: PageScope) -> str:
    why = drivers(scope.selected, scope.query.limit or POSTS)
    return page("report.html", scope, linked=False, style=STYLE, why=why, **topic_figures(scope))


def report_on(scope: Scope, language: str) -> str:
    """The brief for a query that came from no page."""
    view = View.of(scope.query)
    shown = PageScope(scope.store, view, wording_for(view, language))
    # The page's default period is not the query's, and it has no limit.
    shown.query, shown.period = scope.query, scope.period
    return report(shown)
