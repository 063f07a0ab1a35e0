"""What every table of moodvane.toml has in common."""

from msgspec import Struct


class Section(Struct, frozen=True, forbid_unknown_fields=True):
    """A misspelt setting is an error, never a silent default."""
