"""The batch pipeline: admit, score in context, match topics, and commit once."""

from collections.abc import Callable, Sequence
from functools import partial

from ..core import metrics
from ..core.durations import DAY
from ..core.post import Post, ScoredPost, post_key
from ..models.scorer import Scorer
from ..store.columns import scored_posts_of
from ..store.redis.batches import add_account, add_posts
from ..store.redis.history import History
from ..store.redis.retention import Keep, sweep
from ..store.redis.topic_set import TopicSet
from ..store.redis.transaction import retry_conflicts
from ..store.redis.workspace import Counts
from ..store.store import Store
from .admission import Delivery, Fenced, admit
from .editing import apply_edit, with_edits
from .read_ahead import ReadTexts
from .tabulating import tabulate
from .topic_matching import TopicMatcher

__all__ = ["Delivery", "Fenced", "Pipeline"]


class Pipeline:
    def __init__(
        self,
        store: Store,
        scorer: Scorer,
        on_scored: Callable[[list[ScoredPost]], object] | None = None,
    ) -> None:
        """`on_scored` gets each batch before its commit, so it may get a post more than once."""
        self.store, self._scorer, self._on_scored = store, scorer, on_scored
        self._assigner: tuple[TopicSet, TopicMatcher] | None = None

    def process(self, deliveries: Sequence[Delivery], read: ReadTexts | None = None) -> Counts:
        counts = retry_conflicts(partial(self._commit, deliveries, read or self._scorer.read))
        for outcome in ("accepted", "duplicate", "rejected", "ignored"):
            metrics.ROWS.labels(outcome).inc(getattr(counts, outcome))
        return counts

    def _commit(self, deliveries: Sequence[Delivery], read: ReadTexts) -> Counts:
        store, transaction = self.store, self.store.transaction()
        topics, topic_matcher = self._topics()
        topics.expect(transaction)

        changes = [post for one in deliveries for post in one.posts if post.action != "create"]
        self.amend(changes)
        admitted = admit(store, transaction, deliveries)
        if posts := with_edits(store, transaction, admitted.posts, changes):
            texts, max_age = read(posts), store.settings.context_days * DAY
            scores = self._scorer.score_posts(posts, History(store).recall, max_age, texts)
            table = topic_matcher.assign(tabulate(posts, texts, scores, self._scorer.id))
            if self._on_scored:
                self._on_scored(scored_posts_of(table, topics.names()))
            History(store).add(transaction, scores.keys, scores.entries, scores.appends)
            add_posts(store, transaction, table, topic_matcher.marks(table))
            metrics.saw_post_at(scores.times.max())

        add_account(store, transaction, admitted.counts, admitted.rejected)
        transaction.commit()
        return admitted.counts

    def amend(self, changes: Sequence[Post]) -> None:
        """Applies deletes and edits to stored posts. Repeating them is harmless, so no fence."""
        if deleted := [post_key(post) for post in changes if post.action == "delete"]:
            self.store.edits.delete(deleted)
        for edit in (post for post in changes if post.action == "edit"):
            apply_edit(self.store, self._scorer, self._topics()[1], edit)

    def advance(self, to: float, keep: Keep | None = None) -> None:
        """Says that every lane has been read up to this time, and sweeps behind it."""
        transaction = self.store.transaction()
        transaction.update("highest", "status", {"complete_until": float(to)})
        transaction.commit(frees_memory=True)
        sweep(self.store, keep)

    def _topics(self) -> tuple[TopicSet, TopicMatcher]:
        topics = self.store.topics.current()
        if self._assigner is None or self._assigner[0] is not topics:
            active = {number: rule for number, rule in enumerate(topics.series) if rule.active}
            self._assigner = topics, TopicMatcher(self.store, active)
        return self._assigner
