"""What matching costs a post, with 20 topics and with 1,000."""

import re
import time
from collections import Counter
from itertools import islice
from random import Random

from benchmarks.peers import DATA, vader_rate
from moodvane.core.matcher import Matcher, searchable
from moodvane.core.post import Post
from moodvane.core.text import HAN
from moodvane.ingest.archives import Archives

POSTS, BATCH = 20_000, 2000
FILES = ["streams/x_uk_election", "unlabelled/en_tweets", "streams/weibo_reposts"]
SHAPES = ["{} OR {}", "({} OR {}) -{}", "({} OR {}) {}", "{} OR #{}"]
RANKS = {"common": slice(200, 6000), "rare": slice(6000, None)}


def queries(posts: list[Post], count: int, kind: str) -> list[str]:
    """Made of the posts' own words, from a range of ranks by frequency."""
    words = Counter(re.findall(f"[a-z]{{4,}}|[{HAN}]{{2}}", " ".join(searchable(posts))))
    chosen, random = [word for word, _ in words.most_common()[RANKS[kind]]], Random(1)
    return [random.choice(SHAPES).format(*random.sample(chosen, 3)) for _ in range(count)]


def main() -> None:
    print(f"{'posts':24} topics   words  matches a post  µs a post   / VADER")
    vader = 0.0
    for name in FILES:
        archives = Archives([DATA / f"{name}.jsonl.xz"], need_time=False)
        posts = list(islice(archives.posts(), POSTS))
        vader = vader or vader_rate([post.text for post in posts if post.text])
        for count, kind in (20, "common"), (1000, "rare"), (1000, "common"):
            matcher = Matcher(queries(posts, count, kind))
            matches, began = 0, time.process_time()
            for start in range(0, len(posts), BATCH):
                batch = posts[start : start + BATCH]
                matches += sum(map(len, matcher.match(batch, ["en"] * len(batch))))
            each = (time.process_time() - began) / len(posts)
            figures = f"{matches / len(posts):16.2f}{each * 1e6:11.1f}{each * vader:10.0%}"
            print(f"{name:24}{count:7,}{kind:>8}{figures}")


if __name__ == "__main__":
    main()
