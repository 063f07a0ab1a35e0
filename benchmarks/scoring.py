"""Scoring speed on one core, beside VADER, SnowNLP and the teachers, and the command's start-up.

Each post is scored once, so that no cache has met it.
"""

import argparse
import lzma
import resource
import statistics
import subprocess
import sys
import time

import msgspec
from snownlp import SnowNLP

from moodvane.core.post import Post
from moodvane.models import load
from moodvane.models.recipe.plan import PLANS

from .peers import DATA, rate, vader_rate

FILES = {
    "en": ["semeval_test", "everyday_test", "airline_test"],
    "zh": ["smp_usual_test", "nlpcc_test"],
}
ROUNDS = 5


def texts_of(language, name):
    with lzma.open(DATA / "labelled" / language / f"{name}.jsonl.xz") as lines:
        return [msgspec.json.decode(line, type=Post).text for line in lines]


def snownlp_rate(texts):
    return rate(lambda texts: [SnowNLP(text).sentiments for text in texts], texts[::10])


def teacher_rate(language, texts):
    import torch

    from moodvane.models.recipe.teacher import Teacher

    torch.set_num_threads(1)
    teacher = Teacher(PLANS[language].teacher)
    sample = texts[:: len(texts) // 256]
    teacher.logits(sample[:8])
    return rate(teacher.logits, sample)


def command_seconds(*arguments, stdin=b""):
    """Wall-clock and CPU seconds."""
    start, before = time.perf_counter(), resource.getrusage(resource.RUSAGE_CHILDREN)
    command = [sys.executable, "-m", "moodvane.cli", *arguments]
    subprocess.run(command, input=stdin, capture_output=True, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.perf_counter() - start, sum(after[:2]) - sum(before[:2])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--teachers", action="store_true", help="download and time them too")
    args = parser.parse_args()
    scorer = load()
    print(f"{'posts':<16}{'ours/s':>9}{'peer/s':>9}{'ratio':>8}")
    for language, peer in (("en", vader_rate), ("zh", snownlp_rate)):
        scorer.score(texts_of(language, "semeval_dev" if language == "en" else "smp_virus_dev"))
        for name in FILES[language]:
            texts = texts_of(language, name)
            # In turns, so that both meet the same noise.
            parts = [texts[start::ROUNDS] for start in range(ROUNDS)]
            rates = [(rate(scorer.score, part), peer(part)) for part in parts]
            ours, theirs = map(statistics.median, zip(*rates, strict=True))
            print(f"{name:<16}{ours:>9,.0f}{theirs:>9,.0f}{ours / theirs:>7.1f}x")
            if args.teachers and name == FILES[language][0]:
                theirs = teacher_rate(language, texts)
                print(f"{'  the teacher':<25}{theirs:>9,.0f}{ours / theirs:>7.0f}x")

    texts = texts_of("en", "semeval_train")
    one_by_one = rate(lambda texts: [scorer.score([text]) for text in texts], texts[:2000])
    piped = len(texts) / command_seconds("score", "--json", stdin="\n".join(texts).encode())[1]
    vader = vader_rate(texts[:10_000])
    for name, ours in (("one a call", one_by_one), ("score --json", piped)):
        print(f"{name:<16}{ours:>9,.0f}{vader:>9,.0f}{ours / vader:>7.2f}x")
    for arguments in (["--help"], ["score", "good"], ["score", "很好"], ["score", "好//@a:差"]):
        seconds = statistics.median(command_seconds(*arguments)[0] for _ in range(5))
        print(f"moodvane {' '.join(arguments)}: {seconds:.2f} s")


if __name__ == "__main__":
    main()
