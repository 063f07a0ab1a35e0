"""[models]: a model folder for each language, in place of the shipped one."""

from .section import Section


class ModelSettings(Section, frozen=True):
    # Replaces the model of its own language, whichever that is. `--model` sets it.
    folder: str = ""
    en: str = ""
    zh: str = ""
