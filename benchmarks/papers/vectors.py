"""The embeddings that the comparisons start from, made by the functions behind `moodvane embed`."""

import random
from functools import cache
from itertools import chain

from benchmarks.peers import DATA
from moodvane.ingest.archives import Archives
from moodvane.ingest.options import ReadOptions
from moodvane.models.embeddings import radicals
from moodvane.models.embeddings.corpus import sentences, spooled
from moodvane.models.embeddings.cw2vec import cw2vec
from moodvane.models.embeddings.strokes import read_strokes
from moodvane.models.embeddings.vectors import read_vectors, write_vectors
from moodvane.models.embeddings.word2vec import Options, word2vec
from moodvane.models.training.start import joined, read_embeddings

from .data import FILES, parts, whole

STREAMS = ("weibo_reposts.jsonl.xz", "weibo_covid.tar.xz")
STREAM_SHARE = 0.25
# Each embedding, and the job that makes it.
MAKERS = {
    "R-semantic": "radical",
    "R-sentic": "radical",
    "H-semantic": "radical",
    "H-sentic": "radical",
    "characters": "radical",
    "skip-gram": "skip-gram",
    "cw2vec": "cw2vec",
    "CBOW": "CBOW",
    "RoBERTa": "RoBERTa",
    "RoBERTa+en": "RoBERTa",
}


@cache
def load(work, name):
    return read_vectors(work / f"{name}.bin")


def lexicon(side):
    paths = (DATA / "resources" / f"{source}_{side}.txt" for source in ("hownet", "ntusd"))
    return [word for path in paths for word in radicals.read_lexicon(path)]


def write_stream_text(work):
    """A sample of the Weibo streams, cut into words."""
    if not (path := work / "streams.txt").exists():
        paths, dice = [DATA / "streams" / name for name in STREAMS], random.Random(0)
        texts = sentences(Archives(paths, ReadOptions(), need_time=False).posts())
        lines = [" ".join(words) for words in texts if dice.random() < STREAM_SHARE]
        path.with_suffix(".partial").write_text("\n".join(lines), "utf-8")
        path.with_suffix(".partial").replace(path)


def make(work, maker, threads):
    made = _english() if maker == "RoBERTa" else _chinese(work, maker, Options(threads=threads))
    for name, vectors in made.items():
        write_vectors(vectors, work / f"{name}.bin")
    (work / f"{maker}.done").touch()


def _english():
    from moodvane.models.embeddings.transformer import from_transformer

    examples = chain(*parts("headlines", "given", 0), *parts("microblogs", "given", 0))
    with spooled(sentences(example.post for example in examples)) as corpus:
        options = Options(width=128, min_count=1)
        roberta = from_transformer(corpus, options, "FacebookAI/roberta-base")
    return {"RoBERTa": roberta, "RoBERTa+en": joined([roberta, read_embeddings("en")])}


def _chinese(work, maker, options):
    # As in the papers, the sets' own texts are in the corpus, without their labels.
    texts = list(sentences(example.post for name in FILES for example in whole(name)))
    texts += map(str.split, (work / "streams.txt").read_text("utf-8").splitlines())
    random.Random(0).shuffle(texts)
    with spooled(texts) as corpus:
        if maker == "cw2vec":
            return {maker: cw2vec(corpus, options, read_strokes(DATA / "resources/strokes.txt"))}
        if maker != "radical":
            return {maker: word2vec(corpus, options, cbow=maker == "CBOW")}
        made = {"characters": radicals.character_vectors(corpus, options)}
        semantic = radicals.semantic(corpus, options)
        sentic = radicals.sentic(semantic, lexicon("negative") + lexicon("positive"), options)
        for kind, by_radical in (("semantic", semantic), ("sentic", sentic)):
            made[f"R-{kind}"] = lower = radicals.by_character(by_radical, corpus)
            made[f"H-{kind}"] = radicals.fuse(lower, made["characters"], radicals.CHARACTER_WEIGHT)
        return made
