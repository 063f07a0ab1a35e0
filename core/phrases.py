"""Looks up phrases in English or Chinese. They are all in phrases.toml."""

import tomllib
from pathlib import Path

from .settings.alerts import Language

PHRASES: dict[str, list[str]] = tomllib.loads(
    Path(__file__).with_name("phrases.toml").read_text(encoding="utf-8")
)


def phrase(name: str, language: Language, /, **values: object) -> str:
    """The phrase with its values filled in. Its {s} is an English plural that follows `n`."""
    english, chinese = PHRASES[name]
    plural = "" if values.get("n") == 1 else "s"
    return (chinese if language == "zh" else english).format(s=plural, **values)
