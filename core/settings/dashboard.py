"""[dashboard]: where it listens and how it reads."""

from .section import Section


class DashboardSettings(Section, frozen=True):
    pass
