"""How well languages in Latin script are told apart, and what share of scoring's time it takes."""

import statistics
from pathlib import Path
from unittest.mock import patch

from moodvane.models import language, load
from moodvane.models.tokenize import words

from .peers import rate
from .scoring import texts_of

OTHERS = Path(__file__).parents[1] / "tests" / "models" / "other_languages.txt"
FILES = ["semeval_test", "everyday_test", "airline_test", "debate_test", "finance_headlines_test"]
ROUNDS = 15


def rate_taking_all_for_english(scorer, texts):
    with patch.object(language, "is_plainly_english", lambda words, claim: bool(words)):
        return rate(scorer.score, texts)


def main():
    scorer = load()
    others = [line.partition(" ")[2] for line in OTHERS.read_text(encoding="utf-8").splitlines()]
    unscored = sum(post.label is None for post in scorer.score(others))
    print(f"other languages: {unscored} of {len(others)} unscored")
    files = {name: texts_of("en", name) for name in FILES}
    files["all"] = [text for texts in files.values() for text in texts]
    for name, texts in files.items():
        lost = sum(language.language_of(t, words(t)) not in ("en", "") for t in texts)
        some = texts[:: len(texts) // 2000 + 1]
        cost = statistics.median(
            1 - rate(scorer.score, some) / rate_taking_all_for_english(scorer, some)
            for _ in range(ROUNDS)
        )
        print(f"{name}: {lost / len(texts):.2%} of {len(texts):,} lost, at {cost:.1%} of the speed")


if __name__ == "__main__":
    main()
