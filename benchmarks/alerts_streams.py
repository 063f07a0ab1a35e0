"""Delay and false alerts on streams drawn from real labelled posts, scored by the real model.

A pool is scored once, and each simulated post takes the scores of a random post of its true class.
With --dev the pools are the development files, on which the detector's settings were chosen.
"""

import argparse

import msgspec
import numpy as np
from scipy.signal import lfilter

from benchmarks.peers import DATA
from moodvane.alerts.detectors.bucket import Bucket
from moodvane.alerts.topic_detectors import TopicDetectors
from moodvane.alerts.tracker import PRESETS, Tracker
from moodvane.core.settings.topics import Topic
from moodvane.ingest.labelled import read_labelled
from moodvane.models import load

TEST_POOLS = {
    "semeval": ["en/semeval_test"],
    "general": ["en/airline_test", "en/everyday_test"],
    "weibo": ["zh/smp_usual_test", "zh/smp_virus_test"],
}
DEV_POOLS = {"semeval": ["en/semeval_dev"], "weibo": ["zh/smp_usual_dev", "zh/smp_virus_dev"]}
RATES, USUAL, CRISIS = (1, 10, 100), 0.20, 0.55
DAY, MONTH, CRISIS_MINUTES = 1440, 30 * 1440, 240
START = 1_767_225_600
TOPIC = Topic("simulated", "*")


def score_pool(names):
    """Rows of (scored, P(negative)): the other posts', then the negative's."""
    rows = read_labelled([next((DATA / "labelled").glob(f"{name}.*")) for name in names]).rows
    scored = load().score([row.post.text for row in rows])
    table = np.array([(bool(s.label), s.negative or 0) for s in scored])
    truly = np.array([row.label == "negative" for row in rows])
    return table[~truly], table[truly]


def buckets(random, pool, rates, shares, first=0, echoes=None):
    """`echoes` are the reposts that are left after folding, as sums like the pool's rows."""
    counts = random.poisson([rates * (1 - shares), rates * shares])
    sums = np.zeros((len(rates), 2)) if echoes is None else echoes
    folded = counts.sum(axis=0) + sums[:, 0]
    for rows, count in zip(pool, counts, strict=True):
        drawn = rows[random.integers(len(rows), size=count.sum())]
        running = np.vstack([[0, 0], drawn.cumsum(axis=0)])[np.append(0, count.cumsum())]
        sums = sums + np.diff(running, axis=0)
    times = START + 60 * (first + 1 + np.arange(len(rates)))
    columns = times, folded, folded, sums[:, 0].round().astype(int), sums[:, 1]
    return list(map(Bucket, *(column[folded > 0].tolist() for column in columns)))


def wander(random, minutes, hours):
    """Noise with a deviation of 1 that forgets in so many hours."""
    kept = np.exp(-1 / (60 * hours))
    return lfilter([np.sqrt(1 - kept**2)], [1, -kept], random.normal(size=minutes))


def calm(random, pool, rate, minutes):
    """Days four times as busy as nights, a share that drifts over about 11% to 29%, and bursts.

    In each of three bursts a day, one post is reposted for up to three hours. The store folds
    those, however many, into one voice in ten minutes.
    """
    angle = 2 * np.pi * (np.arange(minutes) / DAY + random.random())
    rates = rate * (1 + 0.6 * np.sin(angle)) * np.exp(0.1 * wander(random, minutes, 3))
    shares = USUAL + 0.03 * np.sin(angle + 2) + 0.04 * wander(random, minutes, 6)
    echoes = np.zeros((minutes, 2))
    for start in random.integers(minutes, size=3 * minutes // DAY):
        rows = pool[random.integers(2)]
        echoes[start : start + random.integers(20, 180) : 10] += random.choice(rows)
    return buckets(random, pool, rates, shares.clip(0.02), echoes=echoes)


def incidents(findings):
    return {preset: Tracker("").follow(findings, preset, np.inf) for preset in PRESETS}


def false_alerts(random, pool, rate, months):
    """A topic-month, counted from each topic's first minute."""
    found = [
        incidents(TopicDetectors.for_width(60).feed(calm(random, pool, rate, MONTH), TOPIC))
        for _ in range(months)
    ]
    return {preset: np.mean([len(month[preset]) for month in found]) for preset in PRESETS}


def jumps(random, pool, rate, runs):
    """Each run's delay in minutes and number of incidents. Ten runs share three days of history."""
    results, lead, past = {preset: [] for preset in PRESETS}, 180, 3 * DAY
    for run in range(runs):
        if run % 10 == 0:
            watch = TopicDetectors.for_width(60)
            watch.feed(buckets(random, pool, np.full(past, rate), np.full(past, USUAL)), TOPIC)
            learned = msgspec.msgpack.encode(watch)
        onset = lead + random.random()
        turned = (np.arange(lead + CRISIS_MINUTES) + 1 - onset).clip(0, 1)
        shares = USUAL + (CRISIS - USUAL) * turned
        stream = buckets(random, pool, np.full(len(shares), rate), shares, first=past)
        findings = msgspec.msgpack.decode(learned, type=TopicDetectors).feed(stream, TOPIC)
        for preset, found in incidents(findings).items():
            delays = [(one.opened - START) / 60 - past - onset for one in found]
            # An alert from before the jump is no catch.
            delay = delays[0] if delays and delays[0] > 0 else np.inf
            results[preset].append((delay, len(found)))
    return {preset: np.array(rows).T for preset, rows in results.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dev", action="store_true")
    parser.add_argument("--months", type=int, default=20)
    parser.add_argument("--runs", type=int, default=400)
    args = parser.parse_args()
    print("pool     posts/min  preset  delay: median  95th  in 15 min  one incident  false a month")
    for name, files in (DEV_POOLS if args.dev else TEST_POOLS).items():
        random, pool = np.random.default_rng(0), score_pool(files)
        for rate in RATES:
            false = false_alerts(random, pool, rate, args.months)
            for preset, (delays, found) in jumps(random, pool, rate, args.runs).items():
                median, worst = np.percentile(delays, [50, 95], method="inverted_cdf")
                print(
                    f"{name:7} {rate:10}  {preset:6} {median:14.1f} {worst:5.1f} "
                    f"{np.mean(delays <= 15):10.1%} {np.mean(found == 1):13.1%} "
                    f"{false[preset]:14.2f}"
                )


if __name__ == "__main__":
    main()
