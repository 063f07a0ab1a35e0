"""A brief on one topic and period: one HTML file with no script, which fetches nothing."""

from typing import Any

from ..store.redis.notes import Notes
from .drivers import drivers
from .figures import topic_chart
from .pages import STYLE, page
from .scope import Scope
from .topic_summary import standings

POSTS = 10


def summary(scope: Scope) -> dict[str, Any]:
    """What the top of a topic's page and of its brief both show."""
    (standing,) = standings(scope, [scope.topic])
    notes = Notes(scope.store).between(scope.topic, *scope.period)
    return {"standing": standing, "notes": notes, "chart": topic_chart(scope, standing, notes)}


def report(scope: Scope) -> str:
    why = drivers(scope, POSTS)
    return page("report.html", scope, linked=False, style=STYLE, why=why, **summary(scope))
