"""The papers' classical baselines, by scikit-learn, on mean vectors or on n-grams."""

import numpy as np
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, SVR, LinearSVC

from moodvane.models.tokenize import words

MODELS = {
    "linear regression": LinearRegression,
    "RBF SVM": SVC,
    "random forest": RandomForestClassifier,
    "logistic regression": lambda: LogisticRegression(max_iter=1000),
    "linear SVM": LinearSVC,
    "naive Bayes": GaussianNB,
    "MLP": lambda: MLPClassifier(early_stopping=True),
    # The DLMA-CNN paper's settings.
    "SVR": lambda: SVR(C=0.1, epsilon=0.01),
    "regression forest": lambda: RandomForestRegressor(20),
}
NGRAMS = {
    # Few enough to be dense, which Gaussian naive Bayes needs.
    "bigrams": lambda: TfidfVectorizer(analyzer="char", ngram_range=(2, 2), max_features=8000),
    "TF-IDF": lambda: TfidfVectorizer(analyzer="char", ngram_range=(1, 3), min_df=2),
}


def predict(method, features, train, truth, test):
    """`features` is a name in NGRAMS, or word vectors."""
    texts = [[example.post.text for example in part] for part in (train, test)]
    if isinstance(features, str):
        encoder, inputs = NGRAMS[features](), texts
    else:
        encoder = StandardScaler()
        inputs = [[mean_vector(features, text) for text in part] for part in texts]
    known, unknown = encoder.fit_transform(inputs[0]), encoder.transform(inputs[1])
    if method == "naive Bayes" and isinstance(features, str):
        known, unknown = known.toarray(), unknown.toarray()
    return MODELS[method]().fit(known, truth).predict(unknown)


def mean_vector(vectors, text):
    found = [vector for vector in map(vectors.get, words(text)) if vector is not None]
    return np.mean(found, axis=0) if found else np.zeros(vectors.width)
