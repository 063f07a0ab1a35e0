"""What each language learns from. Paths are under the data folder that docs/models.md describes."""

from dataclasses import dataclass

from ..training.context_settings import ContextSettings


@dataclass(frozen=True)
class LabelledSet:
    name: str
    # How much one of its posts counts.
    weight: float = 1.0
    # 0 keeps the set's class balance, 1 makes its classes count equally.
    balance: float = 0.5
    # Its labellers had no neutral class, though some of its posts are neutral.
    two_sided: bool = False
    # How much its posts count for the context part; 0 if they have no authors, threads or chains.
    contexts: float = 0
    # Its labels are the kind that users want, so its dev slice takes part in the calibration.
    main: bool = True
    # How often its posts are varied, beside others of a set of its size.
    variety: float = 1.0


@dataclass(frozen=True)
class EmbeddingSource:
    """A pretrained transformer that is asked what it knows of each word."""

    name: str
    # The layer that is read. 0 is the input embeddings.
    layer: int = 0


@dataclass(frozen=True)
class Plan:
    teacher: str
    embedding_sources: tuple[EmbeddingSource, ...]
    labelled: tuple[LabelledSet, ...]
    unlabelled: tuple[str, ...]
    # Unlabelled too, and with contexts to learn from.
    streams: tuple[str, ...]
    context_settings: ContextSettings
    # If any, there is a second teacher: the average of this many runs on the main sets.
    polishes: int = 0


PLANS = {
    "en": Plan(
        "FacebookAI/roberta-base",
        (
            EmbeddingSource("FacebookAI/roberta-base"),
            EmbeddingSource("sentence-transformers/all-mpnet-base-v2", layer=12),
            EmbeddingSource("distilbert/distilbert-base-uncased-finetuned-sst-2-english", layer=4),
        ),
        (
            LabelledSet("semeval", balance=1.0),
            LabelledSet("everyday"),
            LabelledSet("airline", weight=1.5, contexts=1),
            LabelledSet("debate", weight=0.5, contexts=1, main=False),
        ),
        unlabelled=("unlabelled/en_tweets.jsonl.xz",),
        streams=("streams/x_threads.jsonl.xz",),
        context_settings=ContextSettings(epochs=20, keyword_pace=0.05, most_shift=1.25),
    ),
    "zh": Plan(
        "google-bert/bert-base-chinese",
        (
            EmbeddingSource("google-bert/bert-base-chinese"),
            EmbeddingSource("google-bert/bert-base-chinese", layer=8),
            EmbeddingSource(
                "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", layer=12
            ),
        ),
        (
            LabelledSet("smp_usual", variety=2),
            LabelledSet("smp_virus", weight=1.5, contexts=1.5, variety=4),
            LabelledSet("nlpcc", balance=0.0, contexts=8, variety=2),
            LabelledSet("ocemotion", weight=0.5, two_sided=True, main=False),
            LabelledSet("threads", weight=0.3, two_sided=True, contexts=1, main=False, variety=0.5),
            LabelledSet("shop_reviews_4000", weight=0.5, main=False),
            LabelledSet("hotel_reviews_2000", weight=0.5, main=False),
        ),
        unlabelled=(
            "streams/weibo_reposts.jsonl.xz",
            "labelled/zh/weibo_emoticon_30k.jsonl.xz",
            "labelled/zh/comment_stance_train.jsonl.xz",
            "labelled/zh/digital_reviews_1000.jsonl.xz",
        ),
        streams=("streams/weibo_covid.tar.xz",),
        context_settings=ContextSettings(epochs=3, alone=0.05, most_shift=1.5),
        polishes=2,
    ),
}
