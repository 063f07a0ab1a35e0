"""A synthetic stream about made-up brands."""

from .source import HISTORY_SECONDS, DemoSource
from .stream import demo_posts
from .voices import CRISIS_TOPIC, DEMO_TOPICS

__all__ = ["CRISIS_TOPIC", "DEMO_TOPICS", "HISTORY_SECONDS", "DemoSource", "demo_posts"]
