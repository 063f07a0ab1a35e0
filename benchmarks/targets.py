"""The shipped models toward targets, and their emotions and genres, as they are served."""

import argparse
from pathlib import Path

import numpy as np

from moodvane.api.labelled import data_in
from moodvane.core.post import EMOTIONS, LABELS, Post
from moodvane.models import load
from moodvane.models.evaluation import measure
from moodvane.models.recipe.datasets import read_set
from moodvane.models.recipe.genre_cases import genre_cases
from moodvane.models.recipe.heads import EMOTION_SETS
from moodvane.models.recipe.toward.sets import SETS, places

from .peers import DATA


def macro_f1(truth, given, classes):
    """A guess that is in no class, such as an unscored post's, counts as wrong."""
    guesses = np.array([[guess == name for name in classes] for guess in given], np.float32)
    guesses[~guesses.any(axis=1)] = np.nan
    return measure(np.array([classes.index(name) for name in truth]), guesses, classes).macro_f1


def toward(scorer, rows):
    """Macro-F1 toward the targets that their texts name, and that of the same posts' mood."""
    rows = [row for row in rows if places(row.text, row.target)]
    scored = scorer.score_alone([Post(row.text) for row in rows], [row.target for row in rows])
    aimed = [post.toward[row.target] for post, row in zip(scored, rows, strict=True)]
    truth = [row.label for row in rows]
    return [macro_f1(truth, [one.label for one in given], LABELS) for given in (aimed, scored)]


def emotions(scorer, rows):
    """A post with several emotions counts as the one guessed if it has it, or else as its first."""
    given = [post.emotion or "none" for post in scorer.score(row.text for row in rows)]
    truth = [
        guess if guess in row.emotions else [*row.emotions, "none"][0]
        for guess, row in zip(given, rows, strict=True)
    ]
    return macro_f1(truth, given, [*EMOTIONS, "none"])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--part", choices=["dev", "test"], default="dev")
    parser.add_argument("--model", help="a model folder: only its language is measured")
    args = parser.parse_args()
    scorer = load(args.model)
    for language, model in scorer.models.items():
        if args.model and model.folder.resolve() != Path(args.model).resolve():
            continue
        data = data_in(DATA, language)
        for name in (source.name for source in SETS[language] if source.has_dev):
            aimed, mood = toward(scorer, read_set(data.labelled, name, args.part))
            print(f"{language} {name}: {aimed:.1f} (mood {mood:.1f})")
        for name in EMOTION_SETS[language]:
            figure = emotions(scorer, read_set(data.labelled, name, args.part))
            print(f"{language} {name}: {figure:.1f}")
        cases = genre_cases(data, language)[args.part]
        right = [post.genre == cases[post.text] for post in scorer.score(list(cases))]
        print(f"{language} genre: {100 * np.mean(right):.1f}% of {len(right)}")


if __name__ == "__main__":
    main()
