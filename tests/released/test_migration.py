"""The migration from format 1 can be killed at any point, and loses nothing that it knew."""

import shutil
from itertools import count, product
from pathlib import Path

import pytest
from made_up import in_table, stored

import moodvane
from moodvane.alerts.alerter import Alerter
from moodvane.api.opening import open_store, settings
from moodvane.cli.main import main
from moodvane.core.config import Config
from moodvane.core.settings.store import StoreSettings
from moodvane.core.settings.topics import MEASURES
from moodvane.ingest.archives import Archives
from moodvane.models import load
from moodvane.store.embedded.server import embedded_server
from moodvane.store.forgetting import forget
from moodvane.store.redis.incidents import Incidents
from moodvane.store.redis.transaction import Transaction
from moodvane.store.store import Store, connect
from moodvane.worker.pipeline import Delivery, Pipeline
from moodvane.worker.rescoring import rescore


class Killed(BaseException):
    pass


def contents(store):
    status = store.status()
    names = ["*", *(tracked.name for tracked in store.topics.all())]
    series = store.rollups.series(names, status.first, status.newest + 1, 60)
    return stored(store), status.counts, series.posts.tolist(), store.edits.corrections()


def test_killed_after_every_commit_it_ends_the_same(released_data, tmp_path, monkeypatch):
    with open_store(
        settings(data_dir=shutil.copytree(released_data, tmp_path / "a")), "live"
    ) as one:
        straight = contents(one)
    commit = Transaction.commit

    def commit_and_die(*arguments, **options):
        commit(*arguments, **options)
        raise Killed

    with embedded_server(released_data) as url, connect(url) as redis:
        store = Store(redis, "live", StoreSettings())
        with monkeypatch.context() as patch:
            patch.setattr(Transaction, "commit", commit_and_die)
            for kills in count():  # noqa: B007
                try:
                    store.status()
                    break
                except Killed:
                    # Release 0.1 would refuse it, rather than write to half of it.
                    assert store.fetch("status", ["format"]) != [b"1"]
        assert kills >= 4
        assert contents(store) == straight
        assert not store.redis.keys(store.key("marks:*"))


def test_what_it_had_seen_is_still_known_and_goes_to_the_table(released_data):
    posts = list(Archives([Path(__file__).with_name("posts.jsonl")]).posts())
    with open_store(settings(data_dir=released_data), "live") as store:
        before = stored(store)
        store.start("live")
        pipeline = Pipeline(store, load())
        assert not store.redis.exists(store.key("blocks:data"), store.key("marks"))
        assert pipeline.process([Delivery("again", posts)]).accepted == 0
        assert stored(store) == before
        assert sorted(row["id"] for row in in_table(store)) == sorted(one.id for one in before)


@pytest.mark.parametrize("workspace", ["live", "replay"])
def test_its_posts_can_be_scored_again(released_data, released_model, workspace, capsys):
    where = ["--data-dir", str(released_data), "--workspace", workspace]
    for said in ("Scored ", "Every post "):
        assert main(["rescore", *where, "--model", str(released_model)]) == 0
        assert capsys.readouterr().out.startswith(said)
    with open_store(settings(data_dir=released_data), workspace) as store:
        posts, corrections = stored(store), store.edits.corrections()
        assert {one.model for one in posts} == {load(released_model).id}
        labels = {one.key: one.label for one in posts if one.corrected}
        assert labels == {one.key: one.label for one in corrections} != {}
        assert store.rollups.totals(["*"]).sum() == len(posts) == len(in_table(store))


@pytest.mark.parametrize("workspace", ["live", "replay"])
def test_its_posts_show_as_mood_until_they_are_scored_again(released_data, workspace):
    with moodvane.open(data_dir=released_data, workspace=workspace) as opened:
        opened.save_topic("Later", "acme OR bolt")
        posts = opened.posts(topic="Acme")
        assert [one["Acme"]["label"] for one in posts.toward] == posts.label.tolist()
        toward, mood = (opened.summary(topic="Acme", sentiment=m).iloc[0] for m in MEASURES)
        assert toward.drop("sentiment").equals(mood.drop("sentiment"))
        assert posts.genre.isna().all() and toward[["personal", "anger"]].isna().all()
        assert opened.summary(topic="Acme", genre="news").posts.isna().all()

        rescore(opened.store, load())
        assert opened.summary(topic="Acme").net_error[0] < toward.net_error
        # What release 0.1 had counted is taken out to the last digit.
        store = opened.store
        forget(store, [one.id for one in stored(store)])
        names, status = ["*", "Acme", "Later"], store.status()
        for step, measure in product((60, 3600, 86400), MEASURES):
            left = store.rollups.series(
                names, status.first, status.newest + 1, step, measure=measure
            )
            assert not any(
                one.any() for one in (left.posts, left.sums, left.negativity, left.legacy)
            )


def test_its_alerter_goes_on_from_what_it_had_stored(released_data):
    with open_store(settings(data_dir=released_data), "live") as store:
        (before,) = Incidents(store).between()
        Alerter(store, Config()).check(store.status().newest + 600)
        # The new one lies in the last minutes, which release 0.1 had yet to settle.
        new, old = Incidents(store).between()
        assert (old.id, new.topic, new.kind) == (before.id, "Bolt", "volume")
