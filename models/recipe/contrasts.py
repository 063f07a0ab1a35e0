"""Model-labelled sentences, made from templates, that praise one name and attack another.

The names are made up, so that a network learns the wording and no opinion of any real name.
"""

import re

from .grammar import Grammar

_PLACE = re.compile(r"(@?)\{(same )?(negative|neutral|positive)\}")


def contrasts(language: str, count: int, seed: int) -> list[tuple[str, dict[str, str]]]:
    """Texts, each with the label toward every name in it.

    A name is spelt as in the text, with any @ or #, and is part of no other word or name there.
    """
    grammar = Grammar(f"contrasts_{language}", seed)
    return [_with_names(form, grammar) for form, _ in grammar.sample(count)]


def _with_names(form: str, grammar: Grammar) -> tuple[str, dict[str, str]]:
    labels: dict[str, str] = {}
    latest: dict[str, str] = {}

    def name_for(place: re.Match[str]) -> str:
        at, same, label = place.groups()
        if not same:
            latest[label] = at + _new_name(grammar, form, list(labels))
            labels[latest[label]] = label
        return latest[label]

    return _PLACE.sub(name_for, form), labels


def _new_name(grammar: Grammar, form: str, taken: list[str]) -> str:
    others = [name.lstrip("@#").lower() for name in taken]
    while True:
        name = grammar.fill("<name>")
        bare = name.lstrip("@#").lower()
        if bare not in form.lower() and not any(bare in other or other in bare for other in others):
            return name.title()
