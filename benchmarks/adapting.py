"""What training on 200 of a model's mistakes does to its macro-F1 on other posts.

The mistakes come from a dev file. The other posts are the rest of it, or the test file.
"""

import argparse
import random
import tempfile
from pathlib import Path

from moodvane.api.labelled import data_in
from moodvane.core.post import LABELS
from moodvane.models import PRETRAINED, load_models
from moodvane.models.evaluation import evaluate, served_probabilities
from moodvane.models.training.adapt import adapt

from .peers import DATA

SETS = ["en/semeval", "en/toward_tweets", "zh/smp_virus", "zh/toward_weibo"]
MISTAKES = 200


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", default=SETS)
    parser.add_argument("--part", choices=["dev", "test"], default="dev")
    args = parser.parse_args()
    for language, name in (one.split("/") for one in args.sets):
        data, shipped = data_in(DATA, language), load_models()
        dev = data.read_labelled(data.labelled / f"{name}_dev.jsonl.xz")
        random.Random(0).shuffle(dev)
        given = served_probabilities(shipped, dev).argmax(axis=1)
        wrong = [row for row, label in enumerate(given) if LABELS[label] != dev[row].label]
        mistakes, others = [dev[row] for row in wrong[:MISTAKES]], dev[wrong[MISTAKES] :]
        if args.part == "test":
            others = data.read_labelled(data.labelled / f"{name}_test.jsonl.xz")
        with tempfile.TemporaryDirectory() as folder:
            adapt(mistakes, Path(folder), PRETRAINED / language)
            both = shipped, load_models(folder)
            before, after = (evaluate(models, others, context=False).macro_f1 for models in both)
            mended = evaluate(both[1], mistakes, context=False).accuracy
        print(
            f"{language}/{name}: {before:.1f} -> {after:.1f}; {mended:.0f}% of the mistakes mended"
        )


if __name__ == "__main__":
    main()
