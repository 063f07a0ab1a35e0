"""Checking labels: the queue, and the figures that it corrects."""

import numpy as np
import pytest
from made_up import DAY, at, dump, post
from redis_server import fill
from stand_in import StandIn

from moodvane.analysis.checked_estimate import adjustment_for
from moodvane.api.carrying import carry_labels
from moodvane.api.workspace import Workspace
from moodvane.core.config import Config
from moodvane.core.errors import NotFoundError
from moodvane.core.post import LABELS
from moodvane.core.settings.topics import Topic
from moodvane.store.checks import Check, Filters, Frame, Traits
from moodvane.store.forgetting import forget
from moodvane.worker.rescoring import rescore

ACME = Topic("Acme", "acme")
# Two days of posts that the model reads as +70. The analyst will find every one negative.
POSTS = [
    post(n, DAY // 100 * n, f"{n**3:x}z Acme+ is there", platform=["x", "bluesky"][n % 2])
    for n in range(200)
]


@pytest.fixture
def workspace(store):
    fill(store, POSTS, [ACME], scorer=StandIn())
    return Workspace(store, Config())


def check(workspace, count, label="negative", **query):
    drawn = workspace.draw_checks("Acme", count, **query)
    for one in drawn:
        workspace.check("Acme", one["key"], label)
    return drawn


def figures(workspace, **query):
    return workspace.summary(topic="Acme", **query).iloc[0]


def test_the_queue_is_random_blind_and_holds_still(either_place, workspace):
    drawn = workspace.draw_checks("Acme", 40)
    ids = [int(one["id"]) for one in drawn]
    assert len(set(ids)) == 40 and ids != sorted(ids) and max(ids) - min(ids) > 100
    assert not {"label", "toward", "positive", "emotion"} & drawn[0].keys()
    assert workspace.draw_checks("Acme", 3) == drawn[:3]
    workspace.check("Acme", drawn[0]["key"], "skip")
    workspace.check("Acme", drawn[1]["key"], "neutral")
    assert workspace.draw_checks("Acme") == drawn[2:3]
    assert figures(workspace).checked == 1
    workspace.undo_check("Acme")
    assert workspace.draw_checks("Acme") == drawn[1:2]
    assert figures(workspace).checked == 0 and workspace.corrections().empty


def test_only_a_drawn_post_can_be_checked(workspace):
    with pytest.raises(NotFoundError, match="not drawn"):
        workspace.check("Acme", workspace.search()["posts"][0]["key"], "negative")


def test_checks_move_the_figure_and_narrow_it_as_far_as_they_have_earned(workspace):
    before = figures(workspace)
    check(workspace, 1, "neutral")
    assert 0 < before.net - figures(workspace).net < 5
    workspace.undo_check("Acme")
    check(workspace, 60)
    after = figures(workspace)
    assert after.net < -95 and after.net_error < before.net_error / 2
    assert after.net == pytest.approx(100 * (after.positive_share - after.negative_share), abs=0.1)
    assert (after.positive, after.change) == (before.positive, before.change)
    assert figures(workspace, sentiment="mood").checked == 0
    days = workspace.series(topic="Acme", step="day")
    assert days.net.tolist() == pytest.approx([after.net] * 2, abs=0.2)
    assert days.checked.sum() == 60 and (days.net_error > after.net_error).all()
    assert (workspace.chart(topic="Acme").rolling_net.dropna() < -95).all()


def test_checking_every_post_gives_the_analysts_figure_and_ends_the_queue(workspace):
    labels = {
        one["key"]: LABELS[int(one["id"]) % 4 // 3] for one in workspace.draw_checks("Acme", 999)
    }
    for key, label in labels.items():
        workspace.check("Acme", key, label)
    row = figures(workspace)
    assert (row.net, row.net_error, row.checked) == (-75, row.net_margin, 200)
    assert workspace.draw_checks("Acme") == []


def test_a_sample_speaks_only_within_its_period_and_filters(workspace):
    check(workspace, 30, end=at(DAY), platform="x")
    assert figures(workspace, end=at(DAY), platform="x").net < -90
    assert figures(workspace, end=at(DAY), platform="x", genre="personal").checked == 30
    for query in ({"start": at(DAY), "platform": "x"}, {"platform": "bluesky"}, {}):
        assert figures(workspace, **query)[["net", "checked"]].tolist() == [70, 0]
    # Half of these posts lie in the sample's period.
    both_days = figures(workspace, platform="x")
    assert both_days.net == pytest.approx(-15, abs=5)
    days = workspace.series(topic="Acme", step="day", platform="x")
    assert days.net[0] < -90 and days.net[1] == 70


def test_corrections_stay_out_of_the_estimate_and_nothing_counts_twice(workspace):
    drawn = check(workspace, 40, "neutral") + check(workspace, 40, "positive")
    before = figures(workspace).net
    for one in drawn[:40]:
        workspace.correct(key=one["key"], label="neutral", topic="Acme")
    assert before == pytest.approx(50, abs=4)
    assert figures(workspace).net == pytest.approx(before, abs=2)
    rows = workspace.corrections()
    assert (len(rows), rows.checked.sum(), set(rows.target)) == (80, 40, {"Acme"})


def test_forgetting_deleting_and_editing_take_checks_with_them(workspace):
    store, drawn = workspace.store, check(workspace, 4)
    first, second, third = (POSTS[int(one["id"])] for one in drawn[:3])
    forget(store, authors=[first.author])
    changes = [post(second.id, action="delete", platform=second.platform)]
    changes.append(post(third.id, 3 * DAY, "acme is new", action="edit", platform=third.platform))
    fill(store, changes, scorer=StandIn())
    assert figures(workspace).checked == 1
    assert workspace.corrections().id.tolist() == [drawn[3]["id"]]
    assert bytes.fromhex(drawn[0]["key"]) not in dump(store)[store.key("checks").encode()]


def test_checks_still_hold_after_rescoring(workspace):
    class Gloomy(StandIn):
        def toward(self, texts, mood, matcher, rows, queries):
            return np.tile(np.float32([0.9, 0.05, 0.05]), (len(rows), 1))

    check(workspace, 60, "neutral")
    rescore(workspace.store, Gloomy("newer"))
    assert figures(workspace).net == pytest.approx(0, abs=3)


def test_another_replay_of_the_same_files_takes_them_over(workspace, new_store):
    check(workspace, 30)
    workspace.correct("0", label="neutral", topic="Acme")
    fill(other := new_store(), POSTS, [Topic("First", "there"), ACME], scorer=StandIn())
    for one in (workspace.store, other):
        one.redis.hset(one.key("status"), "archive", workspace.name)
    carry_labels(other)
    carry_labels(other)
    assert figures(Workspace(other, Config())).equals(figures(workspace))
    assert other.status().carried_corrections == 31


def simulate(random, bias, draws):
    """The gap to the truth and the error left, for draws from the first so many of ten days."""
    scores = random.dirichlet([0.5] * 3, (10, 300))
    chances = (1 - bias) * scores + bias * np.array([1, 0, 0])
    chances[5:] = scores[5:] if len(draws) > 1 else chances[5:]
    labels = (random.random((10, 300, 1)) > chances.cumsum(-1)[..., :2]).sum(-1)
    edges, checks = np.arange(11) * DAY, []
    for days, count in draws:
        frame = Frame(0, days * DAY, Filters())
        for day, n in zip(*np.divmod(random.choice(300 * days, count, False), 300), strict=True):
            traits = Traits(day * DAY + n, Filters(), scores[day, n].tolist())
            checks.append(Check(b"", 1, "toward", frame, traits, 0, LABELS[labels[day, n]]))
    sums, whole = scores.sum(1), edges[[0, -1]]
    found = adjustment_for(checks, edges, (0, 10 * DAY), sums, sums, 25)
    negative, _, positive = found.shifted(whole, sums.sum(0, keepdims=True))[0] / 30
    return positive - negative - 100 * (labels - 1).mean(), found.errors(whole, np.array([25]))[0]


@pytest.mark.parametrize(
    ("bias", "draws", "widest"),
    [
        (0, [(10, 100)], 13),
        (0.15, [(10, 100)], 14),
        (0.5, [(10, 100)], 14),
        (0.1, [(10, 5)], 25),
        (0.3, [(1, 150), (10, 100)], 14),
    ],
)
def test_the_interval_that_is_left_holds_the_truth(bias, draws, widest):
    random = np.random.default_rng(0)
    gaps, errors = np.transpose([simulate(random, bias, draws) for _ in range(200)])
    assert np.mean(abs(gaps) <= errors) >= 0.88
    assert np.median(errors) <= widest
