"""[models]: a model folder for each language, in place of the shipped one."""

from .section import Section


class ModelSettings(Section):
    en: str = ""
    zh: str = ""
