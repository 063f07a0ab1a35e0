"""[models]: a model folder for each language, in place of the shipped one."""

from .section import Section


class ModelSettings(Section, frozen=True):
    en: str = ""
    zh: str = ""
