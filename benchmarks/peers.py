"""What the benchmarks share: the real posts, a CPU clock, and VADER as the yardstick."""

import os
import time
from pathlib import Path

from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

DATA = Path(os.environ.get("MOODVANE_DATA", Path(__file__).parents[2] / "shared" / "data"))


def rate(score, texts):
    """Texts a second of CPU time, for a function that takes them all."""
    start = time.process_time()
    score(texts)
    return len(texts) / (time.process_time() - start)


def vader_rate(texts):
    vader = SentimentIntensityAnalyzer()
    return rate(lambda texts: [vader.polarity_scores(text) for text in texts], texts)
