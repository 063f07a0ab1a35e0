"""Incidents for sources that have stopped, and for the stream as a whole."""

from collections.abc import Iterable, Sequence

from msgspec import Struct

from ..core.durations import MINUTE
from ..core.incident import Finding, Incident
from ..core.source_status import SourceStatus
from .detectors.silence import Pulse
from .tracker import open_incident

STREAM = ""
# A source that can't connect is silent sooner than one that is connected and has nothing to say.
UNREACHABLE_SECONDS = 5 * MINUTE


class Silences(Struct):
    """Opens silences, and resolves them when posts come. Methods return what they changed."""

    least: float
    pulses: dict[str, Pulse] = {}
    incidents: dict[str, Incident] = {}
    # Each pulse's latest sign of life: any number that changes with a new post.
    signs: dict[str, float] = {}

    def in_archive(self, times: Iterable[float]) -> list[Incident]:
        """Finds the silences between these times. What follows the last of them is not one."""
        pulse, changed = self._pulse(STREAM), []
        for time in times:
            if finding := pulse.silence(time):
                changed += self._update(STREAM, finding, time)
                self._update(STREAM, None, time)
            pulse.beat(time)
        return changed

    def listen(self, sources: Sequence[SourceStatus], accepted: int, now: float) -> None:
        """Notes signs of life, by the wall clock: a worker that is behind is not silent."""
        signs = {source.name: source.post_at for source in sources} | {STREAM: accepted}
        for name, sign in signs.items():
            if self.signs.get(name) != sign:
                self.signs[name] = sign
                self._pulse(name).beat(now)

    def live(self, sources: Sequence[SourceStatus], now: float) -> list[Incident]:
        running = [source for source in sources if source.state != "stopped"]
        findings = {source.name: self._of_source(source, now) for source in running}
        # The stream is silent on its own account if nothing feeds it, or what does isn't stored.
        stream = self._pulse(STREAM)
        unstored = any(source.post_at > stream.last + MINUTE for source in running)
        if not running or unstored or STREAM in self.incidents:
            findings[STREAM] = stream.silence(now)
        changed = []
        for name in findings.keys() | self.incidents.keys():
            changed += self._update(name, findings.get(name), now)
        return changed

    def _of_source(self, source: SourceStatus, now: float) -> Finding | None:
        pulse = self._pulse(source.name)
        since = source.heard_at or pulse.last
        unheard = now - since > min(UNREACHABLE_SECONDS, self.least)
        if source.state == "failed" or (source.state == "retrying" and unheard):
            return Finding("silence", now, since, now - since, pulse.longest)
        return pulse.silence(now)

    def _update(self, name: str, finding: Finding | None, now: float) -> list[Incident]:
        if finding and name not in self.incidents:
            self.incidents[name] = open_incident(name, finding)
            return [self.incidents[name]]
        if not finding and (incident := self.incidents.pop(name, None)):
            since, usual = incident.first.since, incident.first.expected
            incident.peaks["silence"] = Finding("silence", now, since, now - since, usual)
            incident.active = incident.resolved = now
            return [incident]
        return []

    def _pulse(self, name: str) -> Pulse:
        pulse = self.pulses.setdefault(name, Pulse(self.least))
        pulse.least = self.least
        return pulse
