"""What changed overnight? Every topic, the most worrying first."""

from ...analysis.topic_summary import topic_summaries
from ...store.redis.incidents import Incidents
from ...store.redis.topics import ALL_POSTS
from ..figures import sparklines
from ..scope import PageScope
from .controls import filters, heading, period
from .panel import live, panel

HASHTAGS = 24


def ranking(scope: PageScope) -> None:
    ranked = topic_summaries(scope, [ALL_POSTS, *scope.topics])
    incidents = Incidents(scope.store)
    panel(
        "overview",
        scope,
        whole=next(each for each in ranked if each.series.topic == ALL_POSTS),
        ranked=[each for each in ranked if each.series.topic != ALL_POSTS],
        open_incidents=incidents.between(only_open=True),
        mutes=incidents.mutes(),
        sparklines=sparklines,
    )


def busiest(scope: PageScope) -> None:
    tags = scope.store.posts.hashtags(scope.selected.selection(topic=None), HASHTAGS)
    panel("hashtags", scope, tags=tags)


def show(scope: PageScope) -> None:
    heading(scope, scope.words("page_overview"), period, filters)
    live(scope, ranking)
    if not scope.topics:
        live(scope, busiest, every=15)
