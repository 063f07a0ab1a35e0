"""An incident in words, in English and Chinese. Everything here is plain text."""

from ..core.durations import DAY, HOUR, MINUTE
from ..core.incident import Finding, Incident
from ..core.phrases import phrase
from ..core.settings.alerts import Language


def headline(incident: Incident, language: Language) -> str:
    topic = incident.topic or phrase("alert_stream", language)
    what = phrase(f"alert_{incident.announced.kind}", language)
    return phrase("alert_headline", language, topic=topic, what=what)


def describe(finding: Finding, language: Language) -> str:
    """Says what was observed, against what was expected."""
    return phrase(
        f"alert_{finding.kind}_figures",
        language,
        observed=finding.observed,
        expected=f"{finding.expected:,.0f}" if finding.expected >= 1 else "<1",
        share=finding.expected,
        span=_span(finding.time - finding.since, language),
    )


def _span(seconds: float, language: Language) -> str:
    if seconds < 2 * HOUR:
        return phrase("alert_minutes", language, value=max(1, seconds / MINUTE))
    if seconds < 2 * DAY:
        return phrase("alert_hours", language, value=seconds / HOUR)
    return phrase("alert_days", language, value=seconds / DAY)
