"""The labels that analysts have given, as rows that `moodvane train --from` reads."""

from collections.abc import Iterator

from msgspec import convert
from msgspec.structs import asdict

from ..core.post import ScoredPost
from ..core.topics import first_mention
from ..store.labelled import LabelledPost
from .scope import Scope


class CorrectionRow(ScoredPost, kw_only=True):
    """A post whose `label` is the analyst's. The rest is what the model said."""

    # What the label is toward. Null for the mood of the whole post.
    target: str | None
    topic: str | None
    # Whether it was drawn at random to be checked, and so is no sample of mistakes.
    checked: bool


def correction_rows(scope: Scope) -> Iterator[list[CorrectionRow]]:
    """Every label that an analyst has corrected or checked, oldest post first.

    `target` is the topic's words as the post writes them, or null for a label of mood.
    """
    yield [row for post in scope.store.edits.corrections() for row in _rows(post)]


def _rows(post: LabelledPost) -> list[CorrectionRow]:
    """One for the mood and one for each target. A correction outweighs a check."""
    labels = {}
    for given in sorted(post.given, key=lambda given: not given.checked):
        toward = given.measure == "toward"
        target = (first_mention(post, given.query) or given.topic) if toward else None
        labels[target] = {"label": given.label, "topic": given.topic, "checked": given.checked}
    if post.corrected:
        labels[None] = {"topic": None, "checked": False}
    return [
        convert(asdict(post) | fields | {"target": target}, CorrectionRow)
        for target, fields in labels.items()
    ]
