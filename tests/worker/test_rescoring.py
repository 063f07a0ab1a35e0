import json
import shutil

from made_up import TOPICS, rollups, stored, stream
from redis_server import fill, shipped_scorer

from moodvane.models import PRETRAINED, load
from moodvane.worker.pipeline import Delivery, Pipeline
from moodvane.worker.rescoring import rescore


def test_scoring_again_gives_what_the_model_would_have_given(new_store, either_place, tmp_path):
    """The other model has its classes in reverse, so that nearly every label must change."""
    folder = shutil.copytree(PRETRAINED / "en", tmp_path / "en")
    manifest = json.loads((folder / "manifest.json").read_text())
    manifest |= {"id": "0badc0de" * 2, "labels": manifest["labels"][::-1]}
    (folder / "manifest.json").write_text(json.dumps(manifest))
    posts, straight, store = stream(300), new_store(), new_store()
    fill(straight, posts, TOPICS)
    fill(store, [], TOPICS)
    other = Pipeline(store, load(folder))
    for start in range(0, 300, 30):
        other.process([Delivery("test", posts[start : start + 30])])
    other.advance(None)
    assert rollups(store) != rollups(straight)

    assert [rescore(store, shipped_scorer()) for _ in range(2)] == [300, 0]
    assert stored(store) == stored(straight)
    assert rollups(store) == rollups(straight)
