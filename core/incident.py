"""An incident: one turn in a topic, or one silence, from when it opens until it is resolved."""

from typing import Literal

from msgspec import Struct

IncidentKind = Literal["volume", "negative", "volume_rule", "negative_rule", "word", "silence"]
Event = Literal["opened", "escalated", "resolved", "test"]


class Finding(Struct):
    """What one detector saw, from `since` to `time` (Unix seconds, like every time here)."""

    kind: IncidentKind
    time: float
    since: float
    # Posts for volume and words, a share for the negative kinds, seconds for silence.
    observed: float
    expected: float
    # The evidence as a multiple of the detector's threshold, which keeps an incident open, and the
    # part of it that is news, which opens one. A plain rule gives 1 for both.
    strength: float = 1.0
    news: float = 1.0


class Incident(Struct):
    """It holds no post's text: that is read from the stored posts when it is shown or sent."""

    id: str
    # For a silence, the source's name, or empty when the whole stream is silent.
    topic: str
    opened: float
    # What opened it, and the strongest finding of each kind since.
    first: Finding
    peaks: dict[IncidentKind, Finding]
    # What the latest message was about. Each escalation raises the level by one.
    announced: Finding
    level: int = 1
    # When a detector last found it still going on.
    active: float = 0.0
    resolved: float | None = None
    # The level that the channels have been told of, if any.
    told: int = 0
    acknowledged: bool = False

    @property
    def kind(self) -> IncidentKind:
        return self.first.kind


class Sample(Struct):
    text: str
    author: str
    url: str
    # The size of its set of near copies, among the posts that were read.
    copies: int


class Evidence(Struct):
    """What the posts behind an incident say."""

    authors: int = 0
    terms: list[str] = []
    samples: list[Sample] = []


class AlertDelivery(Struct):
    """One message on its way to one channel."""

    # The same on every attempt, and on every channel.
    id: str
    channel: str
    incident: str
    event: Event
    # The wall clock, from here on.
    queued: float
    tries: int = 0
    error: str = ""
    retry_at: float = 0.0
