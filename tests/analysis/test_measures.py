"""Sentiment toward a topic and mood, genre and emotion, from the pipeline to the figures."""

import numpy as np
import pytest
from made_up import DAY, START, in_table, post, stored
from redis_server import fill
from stand_in import StandIn

from moodvane.alerts.alerter import Alerter
from moodvane.analysis.net_sentiment import MOOD_ERROR, TOWARD_ERROR
from moodvane.api.export import export
from moodvane.api.labelled import examples_in
from moodvane.api.workspace import Workspace
from moodvane.core.config import Config
from moodvane.core.errors import ParameterError
from moodvane.core.settings.topics import Topic
from moodvane.ingest.options import ReadOptions
from moodvane.store.forgetting import forget, purge_files
from moodvane.store.redis.incidents import Incidents
from moodvane.store.redis.rollup_writer import add_rollups
from moodvane.store.schema import SCHEMA
from moodvane.store.search import Selection
from moodvane.worker.pipeline import Delivery, Pipeline
from moodvane.worker.rescoring import rescore
from moodvane.worker.topic_backfill import save_topic

TOPICS = [Topic("Acme", "acme"), Topic("Bolt", "bolt"), Topic("Theme", "acme", sentiment="mood")]
TEXTS = ["Acme+ but bolt- makes me gloomy and scared"] * 3 + ["the news on acme is sunny today"]
POSTS = [post(n, 60 * n, TEXTS[n % 4]) for n in range(120)]
SHARES = ["negative_share", "neutral_share", "positive_share"]


@pytest.fixture
def workspace(store):
    fill(store, POSTS, TOPICS, scorer=StandIn())
    return Workspace(store, Config())


def figures(workspace, topic, **query):
    return workspace.summary(topic=topic, **query).iloc[0]


def sums(store):
    """All that the rollups hold of sentiment."""
    names = ["*", *sorted(one.name for one in store.topics.all())]
    found = [
        store.rollups.series(names, START, START + DAY, step, measure=measure)
        for step in (60, 3600, DAY)
        for measure in ("toward", "mood")
    ]
    fields = ("posts", "sums", "modelled", "negativity", "emotions", "genres")
    return [getattr(one, name).tolist() for one in found for name in fields]


def test_each_topic_goes_by_its_own_measure_unless_asked(workspace):
    rows = workspace.summary().set_index("topic")
    assert rows.net.to_dict() == {"*": -27.5, "Acme": 70, "Bolt": -60, "Theme": -27.5}
    assert rows.sentiment[["*", "Acme", "Theme"]].tolist() == ["mood", "toward", "mood"]
    assert figures(workspace, "Acme", sentiment="mood").net == -27.5
    assert figures(workspace, "Theme", sentiment="toward").net == 70
    assert figures(workspace, "*", sentiment="toward").sentiment == "mood"


def test_shares_are_sums_of_probabilities_and_counts_are_labels(workspace):
    for row in (figures(workspace, "Bolt"), workspace.series(topic="Bolt", step="hour").iloc[1]):
        assert row[SHARES].tolist() == [0.7, 0.2, 0.1]
        assert row.net == pytest.approx(100 * (row.positive_share - row.negative_share))
        assert (row.negative, row.neutral, row.positive) == (row.posts, 0, 0)


def test_a_level_carries_the_models_error_and_a_change_does_not(store):
    texts = ["acme is there, sunny"] * 60 + ["acme is there, sunny", "acme is there"] * 30
    fill(
        store,
        [post(n, 6 * n, f"{n**3:x}z {t}") for n, t in enumerate(np.repeat(texts, 10).tolist())],
        TOPICS,
        scorer=StandIn(),
    )
    rows = Workspace(store, Config()).summary().set_index("topic")
    for topic, error in (("Acme", TOWARD_ERROR), ("Theme", MOOD_ERROR)):
        row = rows.loc[topic]
        assert row.net_error == pytest.approx(np.hypot(row.net_margin, error), abs=0.1)
        assert (row.change, row.change_is_clear) == (pytest.approx(-35, abs=1), True)


def test_lists_and_authors_follow_the_measure(either_place, workspace):
    assert workspace.search(topic="Acme", label="negative")["total"] == 0
    assert workspace.search(topic="Acme", label="negative", sentiment="mood")["total"] == 90
    assert workspace.search(topic="Theme", label="negative")["total"] == 90
    assert workspace.authors(topic="Acme").positive.sum() == 120
    assert workspace.authors(topic="Theme").positive.sum() == 30
    copies = workspace.report(topic="Acme")["copies"]
    assert [group["negative_share"] for group in copies] == [0.1, 0.1]
    toward = workspace.posts(limit=1).toward[0]
    assert {name: one["label"] for name, one in toward.items()} == {
        "Acme": "positive",
        "Theme": "positive",
        "Bolt": "negative",
    }
    assert toward["Bolt"] == {"label": "negative", "negative": 0.7, "neutral": 0.2, "positive": 0.1}


def test_genre_and_emotion_are_counted_and_filtered_on(either_place, workspace):
    row = figures(workspace, "Theme")
    assert row[["personal", "news", "promotion", "fear", "joy"]].tolist() == [90, 30, 0, 90, 0]
    assert figures(workspace, "Theme", genre="news")[["posts", "net", "fear"]].tolist() == [
        30,
        70,
        0,
    ]
    genres = workspace.report(topic="Theme")["genres"]
    assert [genres[name]["net"] for name in ("personal", "news", "promotion")] == [-60, 70, None]
    for asked in ({"genre": "personal"}, {"emotion": "fear"}, {"query": "acme -genre:news"}):
        assert workspace.search(**asked)["total"] == 90
    assert workspace.search(query="emotion:fear")["total"] == 90


def test_the_table_on_disk_has_it_in_words(workspace):
    purge_files(workspace.store)
    row = next(row for row in in_table(workspace.store) if row["id"] == "0")
    assert (row["emotion"], row["genre"], row["label"]) == ("fear", "personal", "negative")
    assert [(one["topic"], one["label"]) for one in row["toward"]] == [
        ("Acme", "positive"),
        ("Theme", "positive"),
        ("Bolt", "negative"),
    ]


def test_a_new_topics_past_is_as_if_it_had_always_been_tracked(either_place, new_store):
    topics = [*TOPICS, Topic("Scared", "bolt emotion:fear"), Topic("Media", "genre:news")]
    always, late = new_store(), new_store()
    fill(always, POSTS, topics, scorer=StandIn())
    fill(late, POSTS, topics[:1], scorer=StandIn())
    for topic in topics[1:]:
        save_topic(late, topic, scorer=StandIn)
    assert sums(late) == sums(always)
    assert [one.toward for one in stored(late)] == [one.toward for one in stored(always)]
    assert always.rollups.totals(["Scared", "Media"]).sum(1).tolist() == [90, 30]


def test_an_edit_is_read_toward_its_topics_again(workspace, new_store):
    edit = post(0, 5, "acme- and bolt+ are sunny", action="edit")
    fill(workspace.store, [edit], scorer=StandIn())
    fill(fresh := new_store(), [post(0, 0, edit.text), *POSTS[1:]], TOPICS, scorer=StandIn())
    assert stored(workspace.store)[0].toward == stored(fresh)[0].toward
    assert figures(workspace, "Acme").negative == 1


def test_a_correction_toward_a_topic_is_certain_there_and_nowhere_else(either_place, workspace):
    before = workspace.summary().set_index("topic").net
    workspace.correct("0", label="negative", topic="Acme")
    after = workspace.summary().set_index("topic").net
    assert after["Acme"] == round((119 * 70 - 100) / 120, 1)
    assert after.drop("Acme").to_dict() == before.drop("Acme").to_dict()
    assert workspace.search(topic="Acme", label="negative")["posts"][0]["corrected"] is False

    kept = sums(workspace.store)
    assert rescore(workspace.store, StandIn("newer")) == 120
    assert sums(workspace.store) == kept
    with pytest.raises(ParameterError, match="not in the topic 'Bolt'"):
        workspace.correct("3", label="negative", topic="Bolt")


def test_a_correction_of_mood_holds_where_the_model_saw_no_difference(workspace):
    workspace.correct("0", label="neutral")
    toward = stored(workspace.store)[0].toward
    assert (toward["Acme"].label, toward["Bolt"].label) == ("positive", "neutral")
    assert figures(workspace, "Bolt").net == round(-60 * 89 / 90, 1)


def test_corrections_are_exported_as_train_reads_them(workspace, tmp_path):
    workspace.correct("0", label="neutral")
    workspace.correct("0", label="negative", topic="Acme")
    workspace.correct("1", label="neutral", topic="Bolt")
    workspace.correct("1", label="positive", topic="Bolt")
    for name in ("corrections.jsonl", "corrections.csv", "corrections.parquet"):
        export(workspace.scope("corrections", {}), "corrections", tmp_path / name)
        examples = examples_in([tmp_path / name], ReadOptions())
        assert {(one.post.id, one.target, one.label) for one in examples} == {
            ("0", "", "neutral"),
            ("0", "Acme", "negative"),
            ("1", "bolt", "positive"),
        }


def test_forgetting_every_post_leaves_nothing_in_the_rollups(workspace):
    workspace.correct("0", label="negative", topic="Acme")
    workspace.correct("1", label="positive")
    forget(workspace.store, [one.id for one in POSTS])
    assert not any(np.any(values) for values in sums(workspace.store))
    assert workspace.corrections().empty


def test_a_bucket_can_hold_more_than_one_row_can(store):
    fill(store, POSTS[:1], TOPICS, scorer=StandIn())
    table = store.posts.table(Selection(), SCHEMA.names)
    for copies, commits in ((70_000, 1), (999, 100)):
        for _ in range(commits):
            transaction = store.transaction()
            add_rollups(
                transaction,
                table.select([n for n in SCHEMA.names if n != "context"]).take(
                    np.zeros(copies, int)
                ),
            )
            transaction.commit()
    day = store.rollups.series(["Bolt"], START, START + DAY, DAY)
    assert day.posts.ravel().tolist() == [169_901, 0, 0, 0]
    assert day.sums.ravel() == pytest.approx(169_901 * np.array([0.7, 0.2, 0.1]))


def test_alerts_go_by_each_topics_measure(store):
    calm, rivalry = "acme+ is sunny and bolt+ too", "acme+ but bolt- makes me gloomy"
    posts = [post(n, 6 * n, f"{n**3:x}z {calm if n < 1200 else rivalry}") for n in range(1500)]
    fill(store, posts, TOPICS, scorer=StandIn())
    Alerter(store, Config()).finish()
    found = {one.topic: one for one in Incidents(store).between() if "negative" in one.peaks}
    assert found.keys() == {"Bolt", "Theme"}
    assert (found["Bolt"].first.observed, found["Bolt"].first.expected) == pytest.approx(
        (0.7, 0.1), abs=0.05
    )


def test_what_goes_on_to_the_scored_topic_has_it_all(workspace):
    sent = []
    Pipeline(workspace.store, StandIn(), sent.extend).process(
        [Delivery("more", [post("new", 9000, TEXTS[0])])]
    )
    assert (sent[0].toward["Bolt"].label, sent[0].emotion) == ("negative", "fear")
    assert sent[0].toward == stored(workspace.store)[-1].toward
