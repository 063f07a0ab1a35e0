"""Incidents as rows, and one in full. The names are those of a webhook's `incident`."""

import math
from collections.abc import Iterator, Sequence
from datetime import datetime

from msgspec import Struct
from msgspec.structs import asdict

from ..core.errors import NotFoundError
from ..core.incident import Evidence, Finding, Incident, IncidentKind
from ..store.redis.incidents import Incidents
from ..store.redis.topics import ALL_POSTS
from .evidence import evidence_for
from .scope import Scope


class FindingRow(Struct):
    kind: IncidentKind
    time: datetime
    since: datetime
    observed: float
    expected: float


class IncidentRow(Struct):
    id: str
    topic: str
    kind: IncidentKind
    time: datetime
    since: datetime
    observed: float
    expected: float
    level: int
    resolved: datetime | None
    acknowledged: bool


class IncidentInFull(Struct):
    incident: IncidentRow
    peaks: list[FindingRow]
    evidence: Evidence


def incident_rows(scope: Scope) -> Iterator[list[IncidentRow]]:
    """The incidents that overlap the period, newest first, each with the finding that opened it.

    `observed` and `expected` are counts for volume and words, shares for the negative kinds, and
    seconds for a silence, whose `topic` is the source's name.
    """
    query, (start, end) = scope.query, scope.period
    # A silence opens after the newest post, where a period with no end of its own stops.
    start, end = -math.inf if scope.range == "all" else start, end if query.end else math.inf
    found = Incidents(scope.store).between(
        start, end, None if scope.topic == ALL_POSTS else scope.topic
    )
    wanted = [one for one in found if query.state in (None, _state(one)) and one.opened < end]
    yield as_rows(scope, wanted)


def find_incident(scope: Scope) -> Incident:
    found = Incidents(scope.store).get([scope.query.id or ""])
    if not found:
        raise NotFoundError("id", "there is no such incident")
    return found[0]


def incident_in_full(scope: Scope) -> IncidentInFull:
    """One incident with its worst findings, and the authors, terms and sample posts behind it."""
    incident = find_incident(scope)
    peaks = [_finding(scope, peak) for peak in incident.peaks.values()]
    return IncidentInFull(as_rows(scope, [incident])[0], peaks, evidence_for(scope.store, incident))


def as_rows(scope: Scope, incidents: Sequence[Incident]) -> list[IncidentRow]:
    return [
        IncidentRow(
            one.id,
            one.topic,
            **asdict(_finding(scope, one.first)),
            level=one.level,
            resolved=None if one.resolved is None else scope.local(int(one.resolved)),
            acknowledged=one.acknowledged,
        )
        for one in incidents
    ]


def _finding(scope: Scope, finding: Finding) -> FindingRow:
    time, since = scope.local(int(finding.time)), scope.local(int(finding.since))
    observed, expected = round(finding.observed, 3), round(finding.expected, 3)
    return FindingRow(finding.kind, time, since, observed, expected)


def _state(incident: Incident) -> str:
    return "open" if incident.resolved is None else "resolved"
