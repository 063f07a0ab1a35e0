"""[dashboard]: where it listens and how it reads."""

from datetime import UTC, datetime
from typing import Annotated, Literal
from urllib.parse import urlencode
from zoneinfo import available_timezones

from msgspec import Meta

from .section import Section

DEFAULT_PORT = 8501
PASSWORD_VARIABLE = "MOODVANE_DASHBOARD_PASSWORD"
TOKEN_VARIABLE = "MOODVANE_API_TOKEN"


def link_time(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


class DashboardSettings(Section, frozen=True):
    host: str = "127.0.0.1"
    # Unset: 8501, or the next port that is free.
    port: Annotated[int, Meta(ge=0, le=65_535)] | None = None
    # The address that readers use, for links in alerts, where it is not the host and port.
    url: Annotated[str, Meta(pattern=r"^(https?://\S+)?$")] = ""
    # "auto" and "" follow each reader's browser.
    language: Literal["auto", "en", "zh"] = "auto"
    timezone: str = ""

    def __post_init__(self) -> None:
        if self.timezone and self.timezone not in available_timezones():
            raise ValueError(f"unknown time zone {self.timezone!r}: use one like Asia/Shanghai")

    @property
    def local_url(self) -> str:
        """Where the dashboard answers on its own machine."""
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(self.host, self.host)
        return f"http://{f'[{host}]' if ':' in host else host}:{self.port or DEFAULT_PORT}"

    def link(self, topic: str, start: float, end: float, workspace: str = "") -> str:
        """The address of a topic's page over a range of Unix seconds."""
        query = {"topic": topic, "from": link_time(start), "to": link_time(end)}
        if workspace:
            query["workspace"] = workspace
        return f"{(self.url or self.local_url).rstrip('/')}/topic?{urlencode(query, safe=':')}"
