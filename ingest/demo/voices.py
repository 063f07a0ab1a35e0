"""The demo's cast: for each brand and language, how much is said, in what mood and words."""

import re
import tomllib
from dataclasses import dataclass
from importlib.resources import files
from random import Random
from typing import Any, Literal

from ...core.post import LABELS
from ...core.settings.topics import Topic

AUTHORS = 3000
# Regulars lean one way, so that an author's history says something about the next post.
LEANING = 1.8

Role = Literal["post", "root", "reply"]


@dataclass(frozen=True, eq=False)
class Voice:
    name: str
    language: str
    rate: float
    moods: list[float]
    root_moods: list[float]
    # For each slot, its phrases, split so that the odd pieces are the names of other slots.
    slots: dict[str, list[list[str]]]

    def author(self, random: Random) -> int:
        """Picks an author. Low numbers are the regulars."""
        return int(AUTHORS * random.random() ** 2)

    def write(self, random: Random, author: int, role: Role) -> str:
        weights = list(self.root_moods if role == "root" else self.moods)
        weights[author % len(LABELS)] *= LEANING
        mood = random.choices(LABELS, weights)[0]
        text = self._fill(f"{mood}_reply" if role == "reply" else mood, random)
        return text[0].upper() + text[1:]

    def _fill(self, slot: str, random: Random) -> str:
        phrases = self.slots[slot]
        pieces = phrases[int(random.random() * len(phrases))].copy()
        for index in range(1, len(pieces), 2):
            pieces[index] = self._fill(pieces[index], random)
        return "".join(pieces)


def _load(name: str) -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath(name).read_text(encoding="utf-8"))


def _voices(name: str, brand: dict[str, Any], story: dict[str, Any]) -> list[Voice]:
    voices = []
    for language, share in ("zh", story["chinese_share"]), ("en", 1 - story["chinese_share"]):
        lists = _PHRASES[language] | brand[language] | story[language]
        lists["number"] = [str(number) for number in range(2, 30)]
        slots = {slot: [re.split("[{}]", phrase) for phrase in lists[slot]] for slot in lists}
        rate, moods = story["rate"] * share, story["moods"]
        root_moods = story.get("root_moods", moods)
        voices.append(Voice(f"{name}-{language}", language, rate, moods, root_moods, slots))
    return voices


_PHRASES, _CAST = _load("phrases.toml"), _load("brands.toml")
_BRANDS = {brand["en"]["brand"][0]: brand for brand in _CAST["brands"]}

DEMO_TOPICS = tuple(
    Topic(f"{name} {chinese}", f"{name.lower()} OR {chinese}", replies=True)
    for name, brand in _BRANDS.items()
    for chinese in brand["zh"]["brand"][:1]
)
CRISIS_TOPIC = DEMO_TOPICS[0].name

CALM = [voice for name, brand in _BRANDS.items() for voice in _voices(name.lower(), brand, brand)]
CRISIS = _voices("crisis", _CAST["brands"][0], _CAST["crisis"])
