"""What is sent about an incident."""

import re
from datetime import datetime
from zoneinfo import ZoneInfo

from msgspec import Struct

from ..core.durations import HOUR
from ..core.incident import AlertDelivery, Event, Evidence, Incident
from ..core.phrases import phrase
from ..core.settings.alerts import Language
from ..core.settings.dashboard import DashboardSettings
from ..core.text import printable
from .wording import describe, headline

SAMPLE_CHARACTERS = 140

# Whatever can mention people or start markup in some chat becomes its full-width look-alike.
_SIGNS = "@<>[]*_~`|&\\"
_INERT = {ord(sign): ord(sign) + 0xFEE0 for sign in _SIGNS}
# Chats fetch links for a preview, and make them look like ours.
_LINK = re.compile(r"(?:[a-z]{2,10}://|www\.)[!-~]*", re.IGNORECASE)


class Message(Struct):
    id: str
    event: Event
    title: str
    # From the most needed to the least: a channel with a size limit drops the last ones.
    lines: list[str]
    link: str = ""
    incident: Incident | None = None
    evidence: Evidence | None = None

    def text(self, most_bytes: int, titled: bool = True) -> str:
        """Fits the message into a size. A link too long is dropped, and a title is cut."""
        link = [self.link] if 0 < len(self.link.encode()) < most_bytes / 2 else []
        lines = [self.title] * titled + self.lines
        while len(lines) > 1 and len("\n".join(lines + link).encode()) > most_bytes:
            lines.pop()
        return "\n".join(lines + link).encode()[:most_bytes].decode(errors="ignore")


def inert(text: str, most: int = SAMPLE_CHARACTERS) -> str:
    """One short line that no chat or terminal takes for anything but text."""
    text = " ".join(printable(text).split())
    text = _LINK.sub("(link)", text).translate(_INERT)
    return text if len(text) <= most else text[: most - 1] + "…"


def compose(
    delivery: AlertDelivery,
    incident: Incident,
    evidence: Evidence,
    language: Language,
    dashboard: DashboardSettings,
    workspace: str,
) -> Message:
    def say(name: str, value: object) -> str:
        return phrase(f"alert_{name}", language, value=value)

    def clock(seconds: float) -> str:
        zone = ZoneInfo(dashboard.timezone or "UTC")
        return f"{datetime.fromtimestamp(seconds, zone):%Y-%m-%d %H:%M} {zone}"

    finding, start = incident.announced, incident.first.since
    if delivery.event == "resolved":
        lines = [say("since", clock(start)), say("until", clock(incident.active))]
        lines += [say("worst", describe(peak, language)) for peak in incident.peaks.values()]
    else:
        others = [peak for peak in incident.peaks.values() if peak.kind != finding.kind]
        lines = [describe(one, language) for one in (finding, *others)]
        lines.append(say("since", clock(start)))
        if evidence.authors:
            lines.append(say("authors", evidence.authors))
        if evidence.terms:
            lines.append(say("terms", inert(", ".join(evidence.terms))))
        for sample in evidence.samples:
            copies = f" ×{sample.copies}" if sample.copies > 1 else ""
            lines.append(f"• “{inert(sample.text)}”{copies}")

    event = phrase(f"alert_{delivery.event}", language)
    title = f"{event} · {inert(headline(incident, language))}"
    if incident.kind == "silence":
        link = dashboard.url or dashboard.local_url
    else:
        link = dashboard.link(incident.topic, start - 2 * HOUR, incident.active + HOUR, workspace)
    return Message(delivery.id, delivery.event, title, lines, link, incident, evidence)
