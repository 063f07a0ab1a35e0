"""Adding, editing and removing topics. The worker fills in their past."""

from collections.abc import Sequence

from ...core.settings.topics import Topic
from .topic_set import ALL_POSTS, TopicList, TopicSet, TrackedTopic

__all__ = ["ALL_POSTS", "Topics", "TrackedTopic"]


class Topics(TopicList):
    def sync(self, in_file: Sequence[Topic]) -> None:
        """Takes over what moodvane.toml has changed since last time, and leaves the rest."""
        now = {topic.name: topic for topic in in_file}

        def edit(topics: TopicSet) -> None:
            for name in topics.in_file.keys() - now.keys():
                topics.topics.pop(name, None)
            for name, topic in now.items():
                if topics.in_file.get(name) != topic:
                    topics.topics[name] = topic, "file"
            topics.in_file = now

        self.change(edit)

    def save(self, topic: Topic) -> None:
        def edit(topics: TopicSet) -> None:
            in_file = topics.in_file.get(topic.name)
            if in_file is None:
                topics.topics[topic.name] = topic, "dashboard"
            else:
                topics.topics[topic.name] = topic, "file" if in_file == topic else "edited"

        self.change(edit)

    def remove(self, name: str) -> None:
        self.change(lambda topics: topics.topics.pop(name, None))
