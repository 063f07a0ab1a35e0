"""The labelled sets, and how each paper splits them."""

import random
import re
from functools import cache

from sklearn.model_selection import StratifiedKFold, train_test_split

from benchmarks.peers import DATA
from moodvane.api.labelled import examples_in
from moodvane.core.post import Post
from moodvane.ingest.options import ReadOptions
from moodvane.models.examples import Example

FILES = {
    "shop": "zh/shop_reviews_4000",
    "hotel": "zh/hotel_reviews_2000",
    "digital": "zh/digital_reviews_1000",
    "nlpcc": "zh/nlpcc_train",
    "emoticon": "zh/weibo_emoticon_30k",
}
# These come split.
PAIRS = {
    "headlines": "en/finance_headlines",
    "microblogs": "en/finance_microblogs",
    "airline": "en/airline",
    "debate": "en/debate",
    "threads": "zh/threads",
}
# What the cw2vec paper removes: emoticons, links, mentions, and repost and topic marks.
_MARKS = re.compile(r"\[[^\[\]]{1,12}\]|https?:[!-~]*|(?:回复)?@[\w-]+[:：]?|//|#")


@cache
def read(path):
    return examples_in([DATA / "labelled" / f"{path}.jsonl.xz"], ReadOptions())


@cache
def whole(name):
    examples = read(FILES[name])
    if name == "emoticon":
        texts = ((_MARKS.sub(" ", e.post.text).strip(), e.label) for e in examples)
        return [Example(Post(text, lang="zh"), label) for text, label in texts if text]
    if name == "nlpcc":
        # The radical paper's Weibo set is 2,000 posts of each side, from an NLPCC task too.
        sides = ([e for e in examples if e.label == side] for side in ("negative", "positive"))
        return [
            example for side in sides for example in random.Random(0).sample(side, len(side))[:2000]
        ]
    return examples


def parts(name, protocol, run):
    """Training and test examples. `protocol` is "N-fold", "TRAIN/TEST" percentages, or "given"."""
    if protocol == "given":
        return read(f"{PAIRS[name]}_train"), read(f"{PAIRS[name]}_test")
    examples = whole(name)
    labels = [example.label for example in examples]
    if protocol.endswith("-fold"):
        folds = StratifiedKFold(int(protocol.removesuffix("-fold")), shuffle=True, random_state=0)
        return [[examples[row] for row in rows] for rows in list(folds.split(labels, labels))[run]]
    share = int(protocol.partition("/")[0]) / 100
    return train_test_split(examples, train_size=share, stratify=labels, random_state=0)
