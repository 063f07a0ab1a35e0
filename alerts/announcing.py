"""Which messages a changed incident calls for."""

from collections.abc import Collection, Sequence

from ..core.incident import AlertDelivery, Event, Incident
from ..core.settings.alerts import ChannelSettings


def announce(
    incident: Incident,
    new: bool,
    muted: Collection[str],
    channels: Sequence[ChannelSettings],
    now: float,
) -> list[AlertDelivery]:
    """Notes in the incident what has been told. One that outlasts a mute is told of then."""
    if incident.topic in muted:
        return []
    events: list[Event] = []
    # A new incident that is already over happened while the alerter was away, so it is still news.
    news = incident.told < incident.level and (new or incident.resolved is None)
    if news and not incident.acknowledged:
        events.append("escalated" if incident.told else "opened")
        incident.told = incident.level
    if incident.resolved is not None and incident.told:
        events.append("resolved")

    names = {"escalated": f"escalated-{incident.level}"}
    return [
        AlertDelivery(
            f"{incident.id}-{names.get(event, event)}", channel.name, incident.id, event, now
        )
        for event in events
        for channel in channels
        if incident.kind == "silence" or not channel.topics or incident.topic in channel.topics
    ]
