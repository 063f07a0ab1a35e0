"""Every trial of every paper."""

import re
from itertools import product
from typing import NamedTuple

from .rivals import DLMA_RIVALS, OFFERED

TITLES = {
    "context": "Context-sensitive CNN: macro-F1",
    "cw2vec": "cw2vec and CNN-BiLSTM with attention: accuracy",
    "radical": "Radical embeddings: accuracy",
    "text-cnn": "Skip-gram and text CNN: accuracy",
    "dlma": "DLMA-CNN: cosine x 100",
    "unseen": "Sides of lexicon words that the corpus lacks: balanced accuracy",
    "defaults": "Each architecture with no options, on an 80/20 split of the shop reviews",
}
SEEDS = 3
OWN_METHODS = {
    ("text-cnn", "text-cnn", "skip-gram"),
    ("cw2vec", "cnn-bilstm-attention", "cw2vec"),
    ("radical", "text-cnn", "H-semantic"),
    ("radical", "text-cnn", "H-sentic"),
    ("dlma", "dlma-cnn", "RoBERTa"),
}
RADICAL_FEATURES = ("skip-gram", "characters", "R-semantic", "R-sentic", "H-semantic", "H-sentic")


class Trial(NamedTuple):
    paper: str
    data: str
    protocol: str
    method: str
    # Word vectors or n-grams; "" is random vectors.
    features: str
    # The fold, and the seed.
    run: int

    @property
    def row(self):
        return f"{self.method}, {self.features or 'random'}"

    @property
    def file(self):
        return re.sub(r"[^\w-]", "_", "--".join(map(str, self))) + ".json"


def urgency(trial):
    """The papers' own methods come first, and then every cell gets its first runs early."""
    own = (trial.paper, trial.method, trial.features) in OWN_METHODS
    return not own, trial.run / {"10-fold": 10, "5-fold": 5}.get(trial.protocol, SEEDS)


def _grid(paper, sets, protocol, runs, methods, features):
    cells = product(sets, methods, features, range(runs))
    return [Trial(paper, data, protocol, *cell) for data, *cell in cells]


def trials():
    contexts = ("threads", "airline", "debate")
    weibo, finance = ["emoticon"], ("headlines", "microblogs")
    reviews = ("hotel", "digital", "nlpcc")
    hybrid = ["cnn-bilstm-attention"]
    first = ("linear regression", "RBF SVM", "random forest", "logistic regression", "linear SVM")
    third = ("linear SVM", "logistic regression", "naive Bayes", "MLP")
    return [
        *_grid("context", contexts, "given", SEEDS, ["context-cnn", "no characters"], [""]),
        *_grid("cw2vec", weibo, "60/40", SEEDS, hybrid, ["cw2vec", "skip-gram", "CBOW"]),
        *_grid("cw2vec", weibo, "60/40", SEEDS, ["cnn", "lstm", "bilstm"], ["cw2vec"]),
        *_grid("cw2vec", weibo, "5-fold", 5, hybrid, ["cw2vec"]),
        *_grid("cw2vec", weibo, "60/40", 1, ["linear SVM"], ["cw2vec"]),
        *_grid("cw2vec", weibo, "60/40", 1, ["logistic regression"], ["TF-IDF"]),
        *_grid("defaults", ["shop"], "80/20", 1, OFFERED, [""]),
        *_grid("text-cnn", ["shop"], "10-fold", 10, ["text-cnn"], ["skip-gram", ""]),
        *_grid("radical", reviews, "5-fold", 5, ["text-cnn"], RADICAL_FEATURES),
        *_grid("dlma", finance, "given", SEEDS, ["dlma-cnn", *DLMA_RIVALS], ["RoBERTa"]),
        *_grid("dlma", finance, "given", SEEDS, ["dlma-cnn"], ["RoBERTa+en", ""]),
        *_grid("dlma", finance, "given", 1, ["SVR", "regression forest"], ["RoBERTa"]),
        *_grid("context", contexts, "given", 1, ["linear SVM"], ["TF-IDF"]),
        *_grid("text-cnn", ["shop"], "10-fold", 10, first, ["skip-gram"]),
        *_grid("text-cnn", ["shop"], "10-fold", 10, ["linear SVM"], ["TF-IDF"]),
        *_grid("radical", reviews, "5-fold", 5, third, ["bigrams", *RADICAL_FEATURES]),
        *_grid(
            "unseen", ["lexicons"], "given", 1, ["logistic regression"], ["cw2vec", "skip-gram"]
        ),
    ]
