"""Model-labelled phrases, made from templates, for what the labelled sets hold too little of:
negation, emoticons, polite complaints and plain statements."""

import random
import re
import tomllib
from pathlib import Path

_SLOT = re.compile(r"<(\w+)>")


def phrases(language: str, count: int, seed: int) -> list[tuple[str, str]]:
    """Texts with their labels. A template listed under two labels takes each half of the time."""
    path = Path(__file__).with_name(f"phrases_{language}.toml")
    grammar = tomllib.loads(path.read_text(encoding="utf-8"))
    slots = {name: options.split("|") for name, options in grammar.pop("slots").items()}
    templates = [(form, label) for label, forms in grammar.items() for form in forms]
    choose = random.Random(seed).choice

    def fill(form: str) -> str:
        return _SLOT.sub(lambda slot: fill(choose(slots[slot[1]]).strip("\n")), form)

    chosen = (choose(templates) for _ in range(count))
    return [(fill(form).strip(), label) for form, label in chosen]
