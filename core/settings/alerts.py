"""[alerts]: where incidents are sent."""

from .section import Section


class AlertSettings(Section, frozen=True):
    pass
