"""The shipped models on the test files, beside VADER, SnowNLP and, if given, the teachers."""

import argparse
from pathlib import Path

import numpy as np
from snownlp import SnowNLP
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from moodvane.api.labelled import data_in
from moodvane.core.post import LABELS
from moodvane.models import load_models
from moodvane.models.evaluation import evaluate, measure
from moodvane.models.examples import classes_of
from moodvane.models.probabilities import softmax
from moodvane.models.recipe.stages import Recipe

from .peers import DATA

TESTS = {
    "en": ["semeval", "everyday", "airline", "debate"],
    "zh": ["smp_usual", "smp_virus", "nlpcc", "threads"],
}


def peer_probabilities(language, texts):
    """VADER's usual cut-offs are ±0.05. SnowNLP is read as neutral from 0.4 to 0.6."""
    if language == "en":
        vader = SentimentIntensityAnalyzer()
        leaning, width = np.array([vader.polarity_scores(t)["compound"] for t in texts]), 0.05
    else:
        leaning, width = np.array([SnowNLP(t).sentiments - 0.5 for t in texts]), 0.1
    return softmax(np.stack([-leaning, np.full(len(texts), width), leaning], axis=1))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--work", type=Path, help="the work folder of `moodvane distil`")
    args = parser.parse_args()
    models = load_models()
    print("test, measure, alone, with context, teacher, peer, calibration, negative share, gains")
    for language, names in TESTS.items():
        data = data_in(DATA, language)
        recipe = args.work and Recipe(data, language, args.work / language, 0)
        for name in names:
            examples = data.read_labelled(DATA / f"labelled/{language}/{name}_test.jsonl.xz")
            labelled, classes = [e for e in examples if e.label], classes_of(examples)
            kind = "macro_recall" if name == "semeval" else "macro_f1"

            def figure(probabilities, labels, classes=classes, kind=kind):
                truth = np.array([classes.index(label) for label in labels])
                columns = [LABELS.index(label) for label in classes]
                return getattr(measure(truth, probabilities[:, columns], classes), kind)

            teacher = None
            if recipe:
                part = recipe.corpus.test[name]
                teacher = figure(recipe.teacher_view(f"test-{name}", part.texts), part.labels)
            # SnowNLP is too slow for more than a third.
            some = labelled[:: 1 if language == "en" else 3]
            texts = [example.post.text for example in some]
            peer = figure(peer_probabilities(language, texts), [e.label for e in some])
            alone, informed = evaluate(models, examples, context=False), evaluate(models, examples)
            gains = {kind: (g.overall, g.where_present) for kind, g in informed.gains.items()}
            row = [name, kind, getattr(alone, kind), getattr(informed, kind), teacher, peer]
            print(*row, alone.calibration_error, alone.negative_share_error, gains, sep=", ")


if __name__ == "__main__":
    main()
