"""Model-labelled phrases, made from templates, for what the labelled sets hold too little of:
negation, emoticons, polite complaints and plain statements."""

from .grammar import Grammar


def phrases(language: str, count: int, seed: int) -> list[tuple[str, str]]:
    """Texts with their labels. A template listed under two labels takes each half of the time."""
    return Grammar(f"phrases_{language}", seed).sample(count)
