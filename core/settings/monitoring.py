"""[monitoring]: metrics, health checks and logs."""

from typing import Annotated, Literal

from msgspec import Meta

from .section import Section

LogFormat = Literal["auto", "text", "json"]


class MonitoringSettings(Section, frozen=True):
    # Where /metrics and /health are served. Port 0 serves neither.
    host: str = "127.0.0.1"
    port: Annotated[int, Meta(ge=0, le=65_535)] = 0
    # A role is unhealthy once its loop has not worked for this long.
    stalled_seconds: Annotated[float, Meta(gt=0)] = 60
    # "auto" is text on a terminal and JSON elsewhere.
    log_format: LogFormat = "auto"
    log_level: Literal["debug", "info", "warning", "error"] = "info"
