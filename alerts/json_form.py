"""An incident as webhooks and `backtest --json` give it."""

from typing import Any

from ..core.incident import Finding, Incident
from ..core.settings.dashboard import link_time


def incident_json(incident: Incident) -> dict[str, Any]:
    return {
        "id": incident.id,
        "topic": incident.topic,
        **_finding_json(incident.first),
        "level": incident.level,
        "resolved": None if incident.resolved is None else link_time(incident.resolved),
        "peaks": [_finding_json(peak) for peak in incident.peaks.values()],
    }


def _finding_json(finding: Finding) -> dict[str, Any]:
    return {
        "kind": finding.kind,
        "time": link_time(finding.time),
        "since": link_time(finding.since),
        "observed": round(finding.observed, 3),
        "expected": round(finding.expected, 3),
    }
