"""[store]: where data is kept, and for how long."""

from .section import Section


class StoreSettings(Section, frozen=True):
    pass
