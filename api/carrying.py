"""Gives a replay the labels that analysts gave in other replays of the same files."""

from collections import defaultdict
from collections.abc import Iterator

from msgspec.structs import replace

from ..core.post import Label
from ..store.checks import TRAIT_COLUMNS, Check, traits_of
from ..store.columns import joined, pairs
from ..store.labelled import GivenLabel, keep_labelled
from ..store.redis.topics import ALL_POSTS, TrackedTopic
from ..store.redis.transaction import retry_conflicts
from ..store.store import Store, workspaces
from ..store.toward import TopicMeasure

# A topic's query, and whether it takes in replies. Labels follow these, whatever its name.
Rule = tuple[str, bool]


def carry_labels(store: Store) -> None:
    """Takes over corrections and checks. Its own, and then the latest replay's, come first."""
    tracked = [*store.topics.named([ALL_POSTS]), *store.topics.all()]
    topics = {(one.topic.query, one.topic.replies): one for one in tracked}
    carried = 0
    for other in _same_archive(store):
        own = _corrections(store)
        for rule, labels in _corrections(other).items():
            new = {key: label for key, label in labels.items() if key not in own[rule]}
            if new and (rule is None or rule in topics):
                carried += store.edits.correct_all(new, rule and topics[rule])
        rules = other.topics.current().series
        for (series, measure), checks in other.checks.by_sample().items():
            if topic := topics.get((rules[series].query, rules[series].replies)):
                carried += _carry_checks(store, topic, TopicMeasure(topic.series, measure), checks)
    if carried:
        store.redis.hincrby(store.key("status"), "carried_corrections", carried)


def _same_archive(store: Store) -> Iterator[Store]:
    own = store.status()
    for other in workspaces(store.redis):
        # Release 0.1 knew a replay's files only by their names.
        same = other.archive == own.archive if other.archive else other.title == own.title
        if same and other.kind == "replay" and other.name != own.name:
            yield Store(store.redis, other.name, store.settings)


def _corrections(store: Store) -> defaultdict[Rule | None, dict[bytes, Label]]:
    """By what they are toward, which is None for mood."""
    found: defaultdict[Rule | None, dict[bytes, Label]] = defaultdict(dict)
    for post in store.edits.corrections():
        if post.corrected and post.label:
            found[None][post.key] = post.label
        for given in post.given:
            if given.label and not given.checked:
                found[given.query, given.replies][post.key] = given.label
    return found


def _carry_checks(
    store: Store, topic: TrackedTopic, sample: TopicMeasure, checks: list[Check]
) -> int:
    """The same query over the same files has the same posts, so the sample is still random."""

    def attempt() -> int:
        own = {check.key for check in store.checks.by_sample().get(sample, [])}
        new = {check.key: check for check in checks if check.answer and check.key not in own}
        places = store.lookup.locate(list(new))
        table = joined(
            (store.blocks.read(b, TRAIT_COLUMNS, rows) for b, rows in places), TRAIT_COLUMNS
        )
        rows, series = pairs(table)
        traits = traits_of(table.take(rows[series == sample.series]), sample)
        moved = [replace(new[key], series=sample.series, post=one) for key, one in traits.items()]
        posts = list(store.posts.get(traits).values())
        given = [
            GivenLabel.of(topic, sample.measure, new[p.key].label, checked=True) for p in posts
        ]
        transaction = store.transaction()
        store.checks.save(transaction, moved, in_place_of={})
        keep_labelled(store, transaction, posts, given)
        transaction.commit()
        return len(moved)

    return retry_conflicts(attempt)
