"""An open workspace: the questions that can be put to it, and the changes that can be made."""

from __future__ import annotations

import time
import weakref
from collections.abc import Mapping
from contextlib import ExitStack
from typing import Any, Self, get_args

import msgspec
from msgspec.structs import replace

from ..analysis.check_queue import MOST_AT_ONCE, answer_check, posts_to_check
from ..analysis.incidents import find_incident
from ..analysis.post_rows import post_key, read_key
from ..analysis.query import Time, WorkspaceQuery, read_time
from ..analysis.questions import QUESTIONS
from ..analysis.scope import Scope
from ..core.config import Config
from ..core.durations import DAY, MINUTE
from ..core.errors import MoodvaneError, NotFoundError, ParameterError, blaming
from ..core.parameters import read_parameters
from ..core.post import LABELS, Genre, Label
from ..core.settings.topics import Measure, Topic
from ..core.topics import check_topics
from ..store.checks import Answer
from ..store.redis.connection import explained_errors
from ..store.redis.incidents import Incidents
from ..store.redis.notes import Notes
from ..store.redis.topics import ALL_POSTS
from ..store.store import Store
from ..worker.topic_backfill import save_topic
from .methods import as_dict, as_frame, as_method
from .scoring import scorer_for

MAX_MUTE_MINUTES = 365 * DAY // MINUTE


class Workspace:
    """One live stream or replay. `moodvane.open` and `moodvane.replay` give one.

    Tables are DataFrames with the columns of the matching export, and records are dicts.
    """

    summary = as_method("summary", as_frame, WorkspaceQuery)
    series = as_method("series", as_frame, WorkspaceQuery)
    chart = as_method("chart", as_frame, WorkspaceQuery)
    report = as_method("report", as_dict, WorkspaceQuery)
    posts = as_method("posts", as_frame, WorkspaceQuery)
    search = as_method("search", as_dict, WorkspaceQuery)
    post = as_method("post", as_dict, WorkspaceQuery)
    authors = as_method("authors", as_frame, WorkspaceQuery)
    hashtags = as_method("hashtags", as_frame, WorkspaceQuery)
    incidents = as_method("incidents", as_frame, WorkspaceQuery)
    incident = as_method("incident", as_dict, WorkspaceQuery)
    topics = as_method("topics", as_frame, WorkspaceQuery)
    notes = as_method("notes", as_frame, WorkspaceQuery)
    corrections = as_method("corrections", as_frame, WorkspaceQuery)
    health = as_method("health", as_dict, WorkspaceQuery)
    workspaces = as_method("workspaces", as_frame, WorkspaceQuery)

    def __init__(self, store: Store, config: Config, opened: ExitStack | None = None) -> None:
        """`opened` is closed with the workspace, at the latest when Python exits."""
        self.name, self._store, self._config = store.name, store, config
        self._close = weakref.finalize(self, (opened or ExitStack()).close)

    def close(self) -> None:
        """Lets go of the store. The embedded server stops when its last user has."""
        self._close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<moodvane.Workspace {self.name!r}{'' if self._close.alive else ', closed'}>"

    def scope(self, question: str, parameters: Mapping[str, object]) -> Scope:
        """Checks a question's parameters, and applies them to the workspace as it is now."""
        config, query = self._config, QUESTIONS[question].query(parameters)
        query = replace(query, timezone=query.timezone or config.dashboard.timezone)
        scope = Scope(self.store, query, lambda: scorer_for(config.models))
        scope.check()
        return scope

    @explained_errors()
    def save_topic(self, name: str, query: str, **settings: Any) -> None:
        """Adds or edits a topic, and fills in its past from the stored posts.

        `settings` are those of a topic in moodvane.toml. An edit keeps the ones that it leaves out.
        """
        store = self.store
        known = next((one.topic for one in store.topics.all() if one.name == name), None)
        given = (msgspec.structs.asdict(known) if known else {}) | settings
        given |= {"name": name, "query": query}
        topic = read_parameters(Topic, given, Topic.__struct_fields__, "a topic")
        # One setting at a time, to know which is wrong.
        for field, value in msgspec.structs.asdict(topic).items():
            with blaming(field):
                check_topics([replace(Topic(topic.name, "*"), **{field: value})])
        save_topic(store, topic, scorer=lambda: scorer_for(self._config.models))

    @explained_errors()
    def remove_topic(self, name: str) -> None:
        """Stops tracking a topic. Its stored posts stay."""
        if all(one.name != name for one in self.store.topics.all()):
            raise NotFoundError("name", f"there is no topic {name!r}")
        self._store.topics.remove(name)

    @explained_errors()
    def correct(
        self,
        id: str | None = None,
        *,
        label: Label,
        platform: str | None = None,
        key: str | None = None,
        topic: str | None = None,
    ) -> None:
        """Sets a post's label: toward `topic`, or without one its mood.

        Charts follow at once, and `corrections` keeps it for training.
        """
        if label not in LABELS:
            raise ParameterError("label", f"{label!r} is not one of: {', '.join(LABELS)}")
        scope = self.scope("post", {"id": id, "platform": platform, "key": key})
        with blaming("topic"):
            (tracked,) = scope.store.topics.named([topic or ALL_POSTS])
        toward = tracked if tracked.measure("toward") == "toward" else None
        found = post_key(scope)
        with blaming("topic" if toward else "key"):
            scope.store.edits.correct(found, label, toward)

    @explained_errors()
    def draw_checks(
        self,
        topic: str,
        count: int = 1,
        *,
        sentiment: Measure | None = None,
        last: str | None = None,
        start: Time | None = None,
        end: Time | None = None,
        timezone: str | None = None,
        platform: str | None = None,
        language: str | None = None,
        genre: Genre | None = None,
    ) -> list[dict[str, Any]]:
        """Random posts of a topic, without the model's labels, to be answered with `check`.

        Asking again gives the same posts until they are answered. The sample corrects the
        topic's figures within this period and these filters.
        """
        if not 0 < count <= MOST_AT_ONCE:
            raise ParameterError("count", f"give 1 to {MOST_AT_ONCE:,}")
        given = {"last": last, "start": start, "end": end, "timezone": timezone}
        given |= {"sentiment": sentiment, "platform": platform, "language": language}
        scope = self.scope("summary", given | {"topic": topic, "genre": genre})
        return list(map(msgspec.to_builtins, posts_to_check(scope, count)))

    @explained_errors()
    def check(self, topic: str, key: str, label: Answer) -> None:
        """Answers a post of `draw_checks`. Answer every one in turn, and skip only if you must."""
        if label not in get_args(Answer):
            raise ParameterError("label", f"{label!r} is not one of: {', '.join(get_args(Answer))}")
        answer_check(self.scope("summary", {"topic": topic}), read_key(key), label)

    @explained_errors()
    def undo_check(self, topic: str, key: str | None = None) -> None:
        """Takes back the answer for a post, by default the latest. The post is then asked again."""
        scope = self.scope("summary", {"topic": topic})
        answer_check(scope, None if key is None else read_key(key), None)

    @explained_errors()
    def acknowledge(self, id: str) -> None:
        """Stops an incident's escalations."""
        scope = self.scope("incident", {"id": id})
        Incidents(scope.store).acknowledge(find_incident(scope).id)

    @explained_errors()
    def mute(self, topic: str, minutes: float = 60) -> None:
        """Stops a topic's messages for a while. Its incidents are still recorded."""
        if not 0 < minutes <= MAX_MUTE_MINUTES:
            raise ParameterError("minutes", f"give more than 0, and {MAX_MUTE_MINUTES:,} at most")
        self._alerting(topic).mute(topic, time.time() + minutes * MINUTE)

    @explained_errors()
    def unmute(self, topic: str) -> None:
        """Lets a topic's messages go out again."""
        self._alerting(topic).unmute(topic)

    @explained_errors()
    def add_note(self, topic: str, text: str, time: Time | None = None) -> None:
        """Puts a note on a topic's time axis: at `time`, or else at the newest data."""
        scope = self.scope("notes", {"topic": topic})
        with blaming("time"):
            at = read_time(str(time), scope.zone) if time else scope.now
        with blaming("text"):
            Notes(scope.store).add(scope.topic, at, text)

    @explained_errors()
    def remove_note(self, id: str) -> None:
        """Removes a note, if it is there."""
        Notes(self.store).remove(id)

    @property
    def store(self) -> Store:
        """The store itself, whose methods may change in any release."""
        if not self._close.alive:
            raise MoodvaneError(f"workspace {self.name!r} is closed: open it again")
        return self._store

    def _alerting(self, topic: str) -> Incidents:
        """The incidents, once `topic` is known: a topic, a source, or "" for the whole stream."""
        store = self.store
        names = [one.name for one in store.topics.all()] + [one.name for one in store.sources()]
        if topic not in ["", *names]:
            raise NotFoundError("topic", f"there is no topic {topic!r}")
        return Incidents(store)
