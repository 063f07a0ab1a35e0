"""moodvane.toml, read into checked settings."""

from pathlib import Path

import msgspec

from .errors import MoodvaneError
from .settings.alerts import AlertSettings
from .settings.dashboard import DashboardSettings
from .settings.kafka import KafkaSettings
from .settings.models import ModelSettings
from .settings.monitoring import MonitoringSettings
from .settings.section import Section
from .settings.sources import SourceSettings
from .settings.store import StoreSettings
from .settings.topics import Topic
from .topics import check_topics

DEFAULT_FILE = Path("moodvane.toml")


class Config(Section, frozen=True):
    topics: tuple[Topic, ...] = ()
    store: StoreSettings = StoreSettings()
    kafka: KafkaSettings = KafkaSettings()
    models: ModelSettings = ModelSettings()
    sources: SourceSettings = SourceSettings()
    alerts: AlertSettings = AlertSettings()
    dashboard: DashboardSettings = DashboardSettings()
    monitoring: MonitoringSettings = MonitoringSettings()


def load_config(path: Path | None = None) -> Config:
    """The named file, else moodvane.toml if there is one, else the defaults."""
    if path is None and not DEFAULT_FILE.exists():
        return Config()
    path = path or DEFAULT_FILE
    try:
        config = msgspec.toml.decode(path.read_text(encoding="utf-8-sig"), type=Config)
        check_topics(config.topics)
    except UnicodeDecodeError as error:
        raise MoodvaneError(f"{path}: save it as UTF-8, as TOML requires") from error
    except (msgspec.DecodeError, MoodvaneError) as error:
        raise MoodvaneError(f"{path}: {error}") from error
    return config
