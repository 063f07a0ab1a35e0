import gzip
import random

import numpy as np
import pytest
from gensim.models import KeyedVectors
from hypothesis import given
from hypothesis import strategies as st

from moodvane.core.errors import MoodvaneError
from moodvane.core.post import Original, Post
from moodvane.models.embeddings import radicals
from moodvane.models.embeddings.corpus import sentences, spooled
from moodvane.models.embeddings.cw2vec import cw2vec
from moodvane.models.embeddings.strokes import read_strokes, stroke_ngrams
from moodvane.models.embeddings.vectors import WordVectors, read_vectors, write_vectors
from moodvane.models.embeddings.word2vec import Options, word2vec

WATER = ["江河", "湖泊", "海洋", "波浪", "潮汐", "溪流"]
WOOD = ["松树", "杨柳", "树枝", "桃林", "梧桐", "枫树"]
OPTIONS = Options(width=16, epochs=10, threads=1)


@pytest.fixture(scope="module")
def corpus():
    """Texts that are each about water or about trees."""
    dice = random.Random(0)
    with spooled(dice.choices(dice.choice([WATER, WOOD]), k=8) for _ in range(1500)) as corpus:
        yield corpus


@pytest.fixture(scope="module")
def strokes(data):
    return read_strokes(data / "resources/strokes.txt")


def leaning(vectors, word):
    """Above zero where the word is nearer to the water words than to the trees."""
    water, wood = (np.mean([vectors.get(w) for w in group], axis=0) for group in (WATER, WOOD))
    return float((vectors.get(word) - (water + wood) / 2) @ (water - wood))


@pytest.mark.parametrize("method", ["skip-gram", "cbow", "cw2vec", "radical", "hierarchical"])
def test_each_method_separates_two_subjects_and_repeats_with_its_seed(corpus, strokes, method):
    train = {
        "skip-gram": lambda: word2vec(corpus, OPTIONS),
        "cbow": lambda: word2vec(corpus, OPTIONS, cbow=True),
        "cw2vec": lambda: cw2vec(corpus, OPTIONS, strokes),
        "radical": lambda: radicals.radical_embedding(corpus, OPTIONS, [], hierarchical=False),
        "hierarchical": lambda: radicals.radical_embedding(corpus, OPTIONS, [], hierarchical=True),
    }[method]
    vectors = train()
    assert all(leaning(vectors, word) > 0 for word in WATER)
    assert all(leaning(vectors, word) < 0 for word in WOOD)
    assert np.array_equal(vectors.matrix, train().matrix)


def test_cw2vec_places_words_of_unseen_characters_also_from_its_file(corpus, strokes, tmp_path):
    write_vectors(cw2vec(corpus, OPTIONS, strokes), tmp_path / "v.txt")
    vectors = read_vectors(tmp_path / "v.txt")
    assert not set("沼泽汪洪椰棕棉株") & set("".join(vectors.words))
    assert min(leaning(vectors, "沼泽"), leaning(vectors, "汪洪")) > 0
    assert max(leaning(vectors, "椰棕"), leaning(vectors, "棉株")) < 0
    assert vectors.get("latin") is None


def test_stroke_vectors_do_not_outlive_their_words_and_damage_is_named(corpus, strokes, tmp_path):
    path = tmp_path / "v.txt"
    write_vectors(cw2vec(corpus, OPTIONS, strokes), path)
    (tmp_path / "v.txt.strokes.npz").write_bytes(b"PK\x03\x04 cut")
    with pytest.raises(MoodvaneError, match="damaged"):
        read_vectors(path)
    write_vectors(word2vec(corpus, OPTIONS), path)
    assert read_vectors(path).strokes is None


@pytest.mark.parametrize(
    "rows",
    [
        "# notes\nU+5927\t大\t134\nU+670B!\t朋^\t(3511|3544)\\1\nU+4EBA\t人*\t(|2)34\n",
        "---\nname: stroke\n...\n大\thpn\r\n朋\tpzhhpzhh\n朋\tpznnpznn\n人\tpn\t99\n",
    ],
)
def test_both_kinds_of_stroke_table_are_read(tmp_path, rows):
    (tmp_path / "table").write_text(rows, "utf-8")
    assert read_strokes(tmp_path / "table") == {"大": "134", "朋": "35113511", "人": "34"}


def test_stroke_ngrams_cross_characters():
    found = stroke_ngrams("大人", {"大": "134", "人": "34"})
    assert found == ["134", "343", "434", "1343", "3434", "13434"]


def test_the_four_radical_embeddings_are_fused_with_the_papers_weights(corpus):
    lexicon = ["汹涌", "枯朽"]
    semantic = radicals.semantic(corpus, OPTIONS)
    other = WordVectors(["水"], np.ones((1, 16), np.float32))
    fused = radicals.fuse(semantic, other, 0.7)
    assert fused.get("水") == pytest.approx(0.3 * semantic.get("水") + 0.7, abs=1e-6)
    assert np.array_equal(fused.get("木"), semantic.get("木"))

    plain = radicals.radical_embedding(corpus, OPTIONS, [], hierarchical=False)
    assert plain.get("江") == pytest.approx(semantic.mean(["水", "工"]))
    sentic = radicals.radical_embedding(corpus, OPTIONS, lexicon, hierarchical=False)
    assert not np.allclose(sentic.get("江"), plain.get("江"))
    both = radicals.radical_embedding(corpus, OPTIONS, lexicon, hierarchical=True)
    character = radicals.character_vectors(corpus, OPTIONS).get("江")
    assert both.get("江") == pytest.approx((sentic.get("江") + character) / 2, abs=1e-6)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gbk", "utf-16"])
def test_a_lexicon_is_read_as_it_was_saved(tmp_path, encoding):
    words = ["高兴", "满意", "非常喜欢", "糟糕透顶", "一帆风顺", "伤心", "令人失望", "讨厌的"]
    (tmp_path / "words").write_bytes(" \r\n".join(words).encode(encoding))
    assert radicals.read_lexicon(tmp_path / "words") == words


def test_a_reposted_text_is_learnt_from_once():
    posts = [
        Post(text="so true //@ann:Rain again", original=Original(text="Storm warning")),
        Post(text="//@ann:Rain again", parent_text="Storm warning"),
    ]
    assert list(sentences(posts)) == [["so", "true"], ["rain", "again"], ["storm", "warning"]]


@given(
    words=st.lists(st.text("ab好坏😡[]1", min_size=1), min_size=1, unique=True),
    name=st.sampled_from(["v.txt", "v.bin", "v.txt.gz", "v.bin.gz"]),
)
def test_written_vectors_are_read_back_by_us_and_by_gensim(tmp_path_factory, words, name):
    path = tmp_path_factory.mktemp("vectors") / name
    matrix = np.random.default_rng(0).normal(size=(len(words), 3)).astype(np.float32)
    write_vectors(WordVectors(words, matrix), path)
    read = read_vectors(path)
    assert read.words == words
    assert np.array_equal(read.matrix, matrix)
    assert KeyedVectors.load_word2vec_format(path, binary="bin" in name).index_to_key == words


def test_glove_files_are_read_and_folded(tmp_path):
    (tmp_path / "glove.txt.gz").write_bytes(gzip.compress("Good 1 2\ngood 3 4\n壞 5 6\n".encode()))
    vectors = read_vectors(tmp_path / "glove.txt.gz")
    assert vectors.words == ["good", "坏"]
    assert vectors.matrix.tolist() == [[1, 2], [5, 6]]
    assert vectors.get("坏人").tolist() == [5, 6]


@pytest.mark.parametrize("name", ["v.txt", "v.bin"])
@pytest.mark.parametrize(
    "content",
    [b"", b"3 2\na 1 2\n", b"1 2\na nan 1\n", b'{"text": "hi"}\n', b"word\n", b"\xff\x00\x80" * 50],
)
def test_a_bad_file_of_vectors_is_refused(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(MoodvaneError, match="word vectors"):
        read_vectors(tmp_path / name)
