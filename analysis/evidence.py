"""Who and what is behind an incident, read from the stored posts.

It is never stored, so a post that is deleted or forgotten can't live on in an alert.
"""

from heapq import nlargest
from math import ceil
from typing import Literal

from ..core.copies import fold_copies, said
from ..core.durations import DAY, MINUTE
from ..core.incident import Evidence, Incident, Sample
from ..core.query import any_of
from ..store.columns import StoredPost
from ..store.search import Selection
from ..store.store import Store
from .rising_terms import rising_terms

POSTS, TERMS, SAMPLES = 1000, 6, 3
# Stories with this many copies are shown first, and then the posts that use most of the terms.
MANY_COPIES = 5


def evidence_for(store: Store, incident: Incident) -> Evidence:
    """Reads the posts of the latest announced finding. Empty once they have expired."""
    finding = incident.announced
    tracked = next((one for one in store.topics.all() if one.name == incident.topic), None)
    if finding.kind == "silence" or tracked is None:
        return Evidence()
    topic = tracked.topic
    label: Literal["negative"] | None = "negative" if "negative" in finding.kind else None
    query = any_of(topic.alert_words) if finding.kind == "word" and topic.alert_words else None
    # A live finding may be dated within the minute that it judged.
    end = ceil(finding.time / MINUTE) * MINUTE
    during = Selection(finding.since, end, topic.name, query, label=label)
    posts = store.posts.latest(during, POSTS)[::-1]
    before = store.posts.latest(Selection(finding.since - DAY, finding.since, topic.name), POSTS)

    folded = [(post, copies, said(post)) for post, copies in fold_copies(posts)]
    earlier = [said(post) for post, _ in fold_copies(before)]
    rising = rising_terms([text for *_, text in folded], earlier, 2 * TERMS)
    # What most posts said before, such as the brand's name, explains nothing.
    terms = [term for term, _, were in rising if 2 * were <= len(earlier)][:TERMS]

    def telling(one: tuple[StoredPost, int, str]) -> tuple[int, float]:
        post, copies, text = one
        sentiment = post.toward.get(topic.name, post) if tracked.measure() == "toward" else post
        weight = (sentiment.negative or 0) if label else 1
        return copies // MANY_COPIES, weight * (1 + sum(term in text.lower() for term in terms))

    samples = [
        Sample(text, post.author_name or post.author, post.url, copies)
        for post, copies, text in nlargest(SAMPLES, folded, key=telling)
    ]
    authors = set(store.posts.table(during, ["author"])["author"].unique().to_pylist()) - {""}
    return Evidence(len(authors), terms, samples)
