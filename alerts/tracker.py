"""Turns one topic's findings into incidents, one at a time."""

from collections.abc import Iterable

from msgspec import Struct
from xxhash import xxh3_64_hexdigest

from ..core.durations import HOUR, MINUTE
from ..core.incident import Finding, Incident
from ..core.settings.topics import Sensitivity

# The strength that opens an incident.
PRESETS: dict[Sensitivity, float] = {"low": 1.4, "normal": 1.0, "high": 0.8}
PLAIN_RULES = ("volume_rule", "negative_rule", "word")
# An incident stays open at this part of that strength, and is resolved after an hour without it.
KEEP_OPEN, QUIET_SECONDS = 0.7, HOUR
# It escalates when another kind of finding joins it, or it gets this many times worse.
WORSE, ESCALATION_SECONDS = 3.0, 15 * MINUTE


def open_incident(topic: str, finding: Finding) -> Incident:
    """Makes an incident. Its id follows from what happened, so every run gives the same one."""
    name = xxh3_64_hexdigest(f"{topic}\0{finding.kind}\0{finding.time:.0f}".encode())
    peaks = {finding.kind: finding}
    return Incident(name, topic, finding.time, finding, peaks, finding, active=finding.time)


class Tracker(Struct):
    """Opens, escalates and resolves incidents. It may be given a finding twice."""

    topic: str
    quiet: float = QUIET_SECONDS
    incident: Incident | None = None
    resolved: float | None = None

    @classmethod
    def for_width(cls, topic: str, width: float) -> "Tracker":
        """A tracker for buckets of this width. One calm bucket never resolves an incident."""
        return cls(topic, max(QUIET_SECONDS, 2 * width))

    def follow(
        self, findings: Iterable[Finding], sensitivity: Sensitivity, until: float
    ) -> list[Incident]:
        """Takes findings in order of time. Returns the incidents that may have changed."""
        touched: list[Incident | None] = []
        for finding in findings:
            touched.append(self._resolve(finding.time))
            if self.resolved is None or finding.time >= self.resolved:
                threshold = 1.0 if finding.kind in PLAIN_RULES else PRESETS[sensitivity]
                touched.append(self._take(finding, threshold))
        touched.append(self._resolve(until))
        return list({incident.id: incident for incident in touched if incident}.values())

    def _resolve(self, time: float) -> Incident | None:
        incident = self.incident
        if incident is None or time <= incident.active + self.quiet:
            return None
        self.incident = None
        incident.resolved = self.resolved = incident.active + self.quiet
        return incident

    def _take(self, finding: Finding, threshold: float) -> Incident | None:
        incident = self.incident
        if incident is None:
            # What began during the last incident is the same turn, seen again after a pause.
            told = self.resolved is not None and finding.since < self.resolved - self.quiet
            if finding.news >= threshold * (WORSE if told else 1):
                self.incident = open_incident(self.topic, finding)
            return self.incident
        if finding.strength < KEEP_OPEN * threshold:
            return None
        incident.active = max(incident.active, finding.time)
        if finding.strength >= threshold:
            peak, last = incident.peaks.get(finding.kind), incident.announced
            if peak is None or _severity(finding) > _severity(peak):
                incident.peaks[finding.kind] = finding
            worse = finding.kind == last.kind and _severity(finding) >= WORSE * _severity(last)
            if peak is None or (worse and finding.time >= last.time + ESCALATION_SECONDS):
                incident.announced = finding
                incident.level += 1
        return incident


def _severity(finding: Finding) -> float:
    """How many times its expected value. Shares are compared as odds, which have no ceiling."""
    if finding.kind in ("negative", "negative_rule"):
        return _odds(finding.observed) / _odds(finding.expected)
    return finding.observed / (finding.expected or 1)


def _odds(share: float) -> float:
    return (share + 0.05) / (1.05 - share)
