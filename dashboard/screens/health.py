"""Is everything working? Sources, lag, rejected rows and failed deliveries."""

from msgspec.structs import asdict

from ...analysis.health import health
from ..scope import PageScope
from .controls import heading
from .panel import live, panel


def tables(scope: PageScope) -> None:
    panel("health", scope, **asdict(health(scope)))


def show(scope: PageScope) -> None:
    heading(scope, scope.words("page_health"))
    live(scope, tables)
