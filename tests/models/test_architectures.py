"""The contract that every architecture keeps."""

import random
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest
import torch

from moodvane.core.post import Post
from moodvane.models import load
from moodvane.models.evaluation import evaluate, evaluate_scores
from moodvane.models.examples import Example
from moodvane.models.model import Model
from moodvane.models.networks import ARCHITECTURES
from moodvane.models.probabilities import softmax
from moodvane.models.training.batches import Batches
from moodvane.models.training.network import Network
from moodvane.models.training.sentences import Sentences
from moodvane.models.training.train import train
from moodvane.worker.pipeline import Delivery, Pipeline

FILLER = ["the", "shop", "train", "was", "today", "really", "my", "order", "and", "coffee"]
MOODS = {
    "negative": ["awful", "broken", "rude"],
    "neutral": ["noon", "tuesday", "listed"],
    "positive": ["lovely", "superb", "kind"],
}


def made_up(count, seed):
    """Texts of 1 to 12 words, in which one word settles the label."""
    dice, examples = random.Random(seed), []
    for _ in range(count):
        label = dice.choice(list(MOODS))
        words = [dice.choice(MOODS[label]), *dice.choices(FILLER, k=dice.randrange(12))]
        dice.shuffle(words)
        examples.append(Example(Post(" ".join(words)), label))
    return examples


UNSEEN = made_up(90, seed=1)
SENTENCES = [example.post.text.split() for example in UNSEEN] + [["rude", "zebra"] * 70]


@pytest.fixture(scope="module", params=ARCHITECTURES)
def folder(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp(request.param)
    train(made_up(400, seed=0), request.param, folder, epochs=10)
    return folder


def in_torch(folder, sentences):
    """The outputs for one padded batch."""
    batches = Batches(Network.restore(folder), Sentences.of(sentences))
    return batches.predict(np.arange(len(sentences))).numpy()


def test_it_learns_a_small_set(folder):
    assert evaluate({"en": Model(folder)}, UNSEEN).accuracy >= 95


def test_its_export_agrees_with_torch(folder):
    model = Model(folder)
    served, trained = model.forward(SENTENCES).logits, in_torch(folder, SENTENCES)
    if ARCHITECTURES[model.manifest.arch].quantised:
        assert softmax(served) == pytest.approx(softmax(trained), abs=0.05)
    else:
        assert served == pytest.approx(trained, abs=1e-4)


def test_padding_changes_no_result(folder):
    network = Network.restore(folder).eval()
    with torch.no_grad():
        alone = [network.body(network.words(*network.encode(s))[None])[0] for s in SENTENCES]
    assert in_torch(folder, SENTENCES) == pytest.approx(np.stack(alone), abs=1e-4)


def test_batch_mates_change_no_result(folder):
    model = Model(folder)
    alone = np.concatenate([model.forward([sentence]).logits for sentence in SENTENCES])
    assert np.array_equal(model.forward(SENTENCES).logits, alone)


def test_the_worker_serves_it(folder, store):
    start = datetime(2026, 1, 1, tzinfo=UTC)
    posts = [
        Post(example.post.text, id=str(n), created_at=start + timedelta(seconds=n))
        for n, example in enumerate(UNSEEN)
    ]
    scorer, served = load(folder), []
    store.start("replay")
    Pipeline(store, scorer, served.extend).process([Delivery("test", posts)])
    labels = [post.label for post in served]
    assert labels == [post.label for post in scorer.score(posts)]
    assert np.mean([a == b.label for a, b in zip(labels, UNSEEN, strict=True)]) >= 0.95
    counts = store.rollups.series(["*"], start.timestamp(), start.timestamp() + 3600, 3600).posts
    assert counts[0, 0].tolist() == [*map(labels.count, MOODS), 0]


@pytest.mark.parametrize("arch", ["dlma-cnn", "context-cnn"])
def test_a_regression_tells_its_target_from_the_other_party(arch, tmp_path):
    dice, examples = random.Random(0), []
    for _ in range(300):
        winner, loser = dice.sample(["Acme", "Borel", "Corvid", "Dunlin", "Ember"], 2)
        post = Post(f"{winner} beats {loser} {dice.choice(FILLER)}")
        examples += [
            Example(post, score=0.6, target=winner),
            Example(post, score=-0.6, target=loser),
        ]
    train(examples[:500], arch, tmp_path, epochs=6)
    figures = evaluate_scores({"en": Model(tmp_path)}, examples[500:])
    assert figures.cosine > 0.95
    assert figures.mean_error < 0.2
