"""The incidents that archives would have given, found by replaying them."""

from msgspec.structs import replace

from ..alerts.backtest import Backtest
from ..alerts.tracker import PRESETS
from ..core.config import Config
from ..ingest.archives import Archives
from ..models.scorer import Scorer
from ..store.redis.incidents import Incidents
from ..store.store import Store
from .replay import replay


def backtest_archives(store: Store, archives: Archives, scorer: Scorer, config: Config) -> Backtest:
    """Each topic is watched at the other sensitivities too, which share its counts."""
    others = tuple(
        replace(topic, name=f"{preset} sensitivity of topic {number}", sensitivity=preset)
        for number, topic in enumerate(config.topics)
        for preset in PRESETS
        if preset != topic.sensitivity
    )
    replay(store, archives, scorer, replace(config, topics=config.topics + others))

    found = Incidents(store).between()[::-1]
    presets = {topic.name: topic.sensitivity for topic in config.topics + others}
    # A silence belongs to no topic, and is the same at any sensitivity.
    counts = {
        preset: sum(presets.get(one.topic, preset) == preset for one in found) for preset in PRESETS
    }
    hidden = {topic.name for topic in others}
    return Backtest([one for one in found if one.topic not in hidden], counts)
