import json

import pytest

from moodvane.cli.main import main
from moodvane.models.embeddings.vectors import read_vectors


@pytest.fixture
def archive(tmp_path, monkeypatch):
    """A spreadsheet's GBK file, in the working folder with a stroke table and a lexicon."""
    monkeypatch.chdir(tmp_path)
    rows = [f"{n},第{n}天的服务很好 大人都很满意" for n in range(1, 40)]
    (tmp_path / "posts.csv").write_text("\n".join(["id,text", *rows]), "gbk")
    (tmp_path / "strokes.txt").write_text("大\thpn\n人\tpn\n天\thhpn\n", "utf-8")
    (tmp_path / "words.txt").write_text("满意\n糟糕\n高兴\n失望\n", "utf-8")
    return "posts.csv"


@pytest.mark.parametrize(
    "method",
    [
        "",
        "--method cbow",
        "--method cw2vec --strokes strokes.txt",
        "--method radical --radicals-only",
        "--method radical --lexicon words.txt",
    ],
)
def test_each_method_writes_vectors(archive, tmp_path, capsys, method):
    command = ["embed", archive, "--out", "v.txt", "--width", "8", "--json", *method.split()]
    assert main(command) == 0
    summary, vectors = json.loads(capsys.readouterr().out), read_vectors(tmp_path / "v.txt")
    assert (summary["read"], summary["vectors"]) == (39, len(vectors.words))
    assert vectors.get("服务").shape == (8,)


def test_a_transformer_gives_words_of_the_same_pieces_the_same_vector(archive, tmp_path):
    from transformers import BertConfig, BertModel, BertTokenizer

    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "服", "务", "天"]
    BertTokenizer({piece: n for n, piece in enumerate(pieces)}).save_pretrained("tiny")
    sizes = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1}
    BertModel(BertConfig(vocab_size=len(pieces), **sizes)).save_pretrained("tiny")
    options = "--out v.txt --method transformer --transformer tiny --width 2"
    assert main(["embed", archive, *options.split()]) == 0
    vectors = read_vectors(tmp_path / "v.txt")
    assert vectors.get("满意") == pytest.approx(vectors.get("大人"))  # both are unknown pieces
    assert vectors.get("服务") != pytest.approx(vectors.get("大人"))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--method cw2vec", "needs --strokes"),
        ("--method cw2vec --strokes words.txt", "holds no strokes"),
        ("--lexicon words.txt", "needs --method radical"),
        ("--method radical --lexicon absent.txt", "absent.txt"),
        ("--method transformer", "name one with --transformer"),
        ("--method transformer --transformer ./absent", "could not be loaded"),
        ("--width 0", "--width must be"),
        ("--min-count 500", "too little text"),
        ("--out absent/v.txt", "folder that exists"),
        ("--out posts.csv", "one of the inputs"),
    ],
)
def test_mistakes_are_named_and_nothing_is_written(archive, tmp_path, capsys, options, message):
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert main(["embed", archive, "--out", "v.txt", *options.split()]) == 1
    assert message in capsys.readouterr().err
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
