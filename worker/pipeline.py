"""The batch pipeline: admit, score in context, match topics, and commit once."""

import math
from collections.abc import Callable, Sequence
from functools import partial

import pyarrow as pa

from ..core import metrics
from ..core.durations import DAY
from ..core.post import Post, ScoredPost, id_key, post_key
from ..models.scorer import Scorer
from ..store.carried_words import Erased
from ..store.columns import keys_of, scored_posts_of, with_columns
from ..store.forgetting import spellings, without_deleted_words
from ..store.redis.batches import add_account, add_posts
from ..store.redis.history import History
from ..store.redis.topic_set import TopicSet
from ..store.redis.transaction import Transaction, retry_conflicts
from ..store.redis.workspace import Counts
from ..store.store import Store
from .admission import Admitted, Delivery, Fenced, admit
from .dates import check_dates
from .editing import Editor
from .read_ahead import ReadTexts
from .rejections import RejectionLog
from .tabulating import tabulate
from .topic_backfill import note_late_parents
from .topic_matching import TopicMatcher
from .upkeep import Upkeep

__all__ = ["Delivery", "Fenced", "Pipeline"]


class Pipeline:
    def __init__(
        self,
        store: Store,
        scorer: Scorer,
        on_scored: Callable[[list[ScoredPost]], object] | None = None,
    ) -> None:
        """`on_scored` gets each batch before its commit, so it may get a post more than once."""
        self.store, self.scorer, self._on_scored = store, scorer, on_scored
        self._matcher: tuple[TopicSet, TopicMatcher] | None = None
        self._rejections = RejectionLog(store)
        self.editor = Editor(store, scorer, self._topics)
        self.upkeep = Upkeep(store, scorer, self._topics)
        store.lookup.keep_index()

    def process(self, deliveries: Sequence[Delivery], read: ReadTexts | None = None) -> Counts:
        """Takes in the next rows of some lanes, and returns what became of them."""
        self._delete([post for one in deliveries for post in one.posts if post.action == "delete"])
        admitted = retry_conflicts(partial(self._commit, deliveries, read or self.scorer.read))
        self._rejections.report(admitted.rejected, admitted.too_late)
        for outcome in ("accepted", "duplicate", "rejected", "ignored"):
            metrics.ROWS.labels(outcome).inc(getattr(admitted.counts, outcome))
        return admitted.counts

    def _commit(self, deliveries: Sequence[Delivery], read: ReadTexts) -> Admitted:
        store, transaction = self.store, self.store.transaction()
        topic_matcher = self._topics(transaction)
        admitted = admit(store, transaction, deliveries)
        # Like deletes, these are harmless to repeat, so they go first and need no fence.
        self.editor.revise(admitted.revisions)
        if posts := admitted.posts:
            texts, max_age = read(posts), store.settings.context_days * DAY
            scores = self.scorer.score_posts(posts, History(store).recall, max_age, texts)
            table = topic_matcher.assign(tabulate(posts, texts, scores, self.scorer.id), texts)
            table = without_deleted_words(store, _with_edit_times(table, admitted))
            if self._on_scored:
                self._on_scored(scored_posts_of(table, store.topics.current().names()))
            History(store).add(transaction, scores.keys, scores.entries, scores.appends)
            add_posts(store, transaction, table)
            note_late_parents(store, transaction, table)
            metrics.saw_post_at(scores.times.max())

        add_account(store, transaction, admitted.counts, admitted.rejected)
        transaction.commit()
        return admitted

    def amend(self, changes: Sequence[Post]) -> None:
        """Applies deletes and edits to stored posts, without counting them as rows."""
        self._delete([post for post in changes if post.action == "delete"])
        self.editor.revise(check_dates(self.store, "", changes)[0])

    def advance(self, to: float | None) -> None:
        """Says that every lane has been read up to this time, if to any, and does the upkeep."""
        if to is not None and to > (self.store.status().complete_until or -math.inf):
            transaction = self.store.transaction()
            transaction.update("highest", "status", {"complete_until": float(to)})
            transaction.commit(frees_memory=True)
        self.upkeep.run()

    def _delete(self, posts: Sequence[Post]) -> None:
        doomed: dict[bytes, Erased | None] = {post_key(post): None for post in posts}
        for post in (post for post in posts if post.id):
            for id in spellings(post.platform, post.id):
                doomed[id_key(post.platform, id)] = Erased(post.platform, id)
        if doomed:
            self.store.edits.delete(doomed)

    def _topics(self, transaction: Transaction) -> TopicMatcher:
        """The matcher of the current topics. The transaction fails if they change."""
        topics = self.store.topics.current()
        topics.expect(transaction)
        if self._matcher is None or self._matcher[0] is not topics:
            active = {number: rule for number, rule in enumerate(topics.series) if rule.active}
            self._matcher = topics, TopicMatcher(self.store, active, self.scorer)
        return self._matcher[1]


def _with_edit_times(table: pa.Table, admitted: Admitted) -> pa.Table:
    if not admitted.edit_times:
        return table
    return with_columns(table, {"edit_time": list(map(admitted.edit_times.get, keys_of(table)))})
