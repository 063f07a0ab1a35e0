"""Files of templates, whose `<slots>` are filled at random."""

import re
import tomllib
from pathlib import Path
from random import Random

_SLOT = re.compile(r"<(\w+)>")


class Grammar:
    """A TOML file in this folder: groups of templates, and `[slots]` with options between bars."""

    def __init__(self, name: str, seed: int) -> None:
        groups = tomllib.loads(Path(__file__).with_name(f"{name}.toml").read_text(encoding="utf-8"))
        self.slots = {slot: options.split("|") for slot, options in groups.pop("slots").items()}
        self.templates = [(form, group) for group, forms in groups.items() for form in forms]
        self.choose = Random(seed).choice

    def fill(self, form: str) -> str:
        """The form with a random option in each slot. An option may hold slots too."""
        return _SLOT.sub(lambda slot: self.fill(self.choose(self.slots[slot[1]]).strip("\n")), form)

    def sample(self, count: int) -> list[tuple[str, str]]:
        """Texts from random templates, each with the name of its template's group."""
        chosen = (self.choose(self.templates) for _ in range(count))
        return [(self.fill(form).strip(), group) for form, group in chosen]
