"""The sections of moodvane.toml, one to a module."""
