"""[sources]: the live sources."""

from .section import Section


class SourceSettings(Section, frozen=True):
    pass
