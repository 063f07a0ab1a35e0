"""Fills a template for one reader, with the functions that templates may call."""

from ..alerts.wording import describe, headline
from ..analysis.post_detail import original_address
from ..core.history import conversation_of
from ..core.post import EMOTIONS
from ..core.query import any_of
from .markup import TEMPLATES, render
from .scope import PageScope
from .view import span_text
from .wording import number, percent, signed, whole_percents

STYLE = "".join(
    (TEMPLATES / name).read_text(encoding="utf-8") for name in ("content.css", "chart.css")
)
_FUNCTIONS = (
    any_of,
    conversation_of,
    describe,
    headline,
    number,
    original_address,
    percent,
    signed,
    span_text,
    whole_percents,
)


def page(template: str, scope: PageScope, linked: bool = True, **values: object) -> str:
    """Renders a template. Without `linked`, the result has no link into the dashboard."""
    functions = {function.__name__: function for function in _FUNCTIONS}
    values |= {"scope": scope, "t": scope.words, "linked": linked, "EMOTIONS": EMOTIONS}
    return render(template, **functions, **values)
