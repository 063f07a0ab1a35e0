"""Is everything working? Sources, lag, rejected rows and failed deliveries."""

from ...store.redis.outbox import Outbox
from ..scope import Scope
from .controls import heading
from .panel import live, panel

ROWS = 10


def tables(scope: Scope) -> None:
    health = scope.store.health
    panel(
        "health",
        scope,
        sources=scope.store.sources(),
        roles=health.roles(),
        gaps=health.gaps()[::-1][:ROWS],
        reasons=health.reasons(),
        rejects=health.rejects(ROWS),
        failed=[delivery for delivery in Outbox(scope.store).waiting() if delivery.tries],
    )


def show(scope: Scope) -> None:
    heading(scope, scope.words("page_health"))
    live(scope, tables)
