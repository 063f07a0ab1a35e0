"""An incident: one turn in a topic, or one silence, from when it opens until it is resolved."""

from typing import Literal

from msgspec import Struct, field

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
    # The evidence as a multiple of what opens an incident.
    strength: float


class Sample(Struct):
    """A real post that shows what an incident is about."""

    key: str  # post_key, in hexadecimal
    text: str
    author: str
    author_name: str
    url: str
    copies: int


class Evidence(Struct):
    """What the posts behind a finding say."""

    authors: int = 0
    terms: list[str] = []
    samples: list[Sample] = []


class Incident(Struct):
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
    evidence: Evidence = field(default_factory=Evidence)
    acknowledged: bool = False

    @property
    def kind(self) -> IncidentKind:
        return self.first.kind


class Delivery(Struct):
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
