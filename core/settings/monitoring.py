"""[monitoring]: metrics, health checks and logs."""

from .section import Section


class MonitoringSettings(Section, frozen=True):
    pass
