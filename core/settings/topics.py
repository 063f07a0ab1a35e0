"""[[topics]]: what to watch."""

from typing import Literal, get_args

from .section import Section

Sensitivity = Literal["low", "normal", "high"]
# A post's sentiment toward a topic, or the mood of its whole text.
Measure = Literal["toward", "mood"]
MEASURES: tuple[Measure, ...] = get_args(Measure)


class Topic(Section, frozen=True):
    name: str
    query: str
    # Also take in the replies to matching posts, which seldom name the subject.
    replies: bool = False
    sensitivity: Sensitivity = "normal"
    # Plain alert rules, which need no history.
    alert_words: tuple[str, ...] = ()
    alert_posts_per_hour: int | None = None
    alert_negative_share: float | None = None
    # What its figures and alerts go by.
    sentiment: Measure = "toward"
