"""[[topics]]: what to watch."""

from typing import Literal

from .section import Section

Sensitivity = Literal["low", "normal", "high"]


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
