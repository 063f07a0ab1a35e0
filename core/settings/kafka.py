"""[kafka]: the brokers and topics."""

from typing import Annotated, Literal

from msgspec import Meta

from .section import Section

TopicName = Annotated[str, Meta(pattern=r"^[\w.-]{1,249}$")]


class KafkaSettings(Section, frozen=True):
    # HOST:PORT, or several with commas between.
    servers: str = "127.0.0.1:9092"
    topic: TopicName = "moodvane.posts"
    # Workers also write each accepted post here, with its score.
    scored_topic: TopicName | None = None
    # Workers with the same group share the partitions, and must share one Redis.
    group: str = "moodvane"
    # For a topic that has to be created. No more workers than this can be busy.
    partitions: Annotated[int, Meta(ge=1, le=1_000)] = 6
    # How long a silent worker keeps its partitions. Brokers allow 6 to 1,800 by default.
    session_seconds: Annotated[int, Meta(ge=1, le=1_800)] = 10

    # Certificates are checked against ca_file, or else the system's authorities.
    tls: bool = False
    ca_file: str = ""
    # A client certificate and its key, for brokers that ask for one.
    cert_file: str = ""
    key_file: str = ""
    # A username turns SASL on. The password comes from MOODVANE_KAFKA_PASSWORD.
    username: str = ""
    mechanism: Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"] = "SCRAM-SHA-512"

    def __post_init__(self) -> None:
        if self.scored_topic == self.topic:
            raise ValueError("scored_topic must differ from topic")
        if (self.ca_file or self.cert_file or self.key_file) and not self.tls:
            raise ValueError("certificate files are set but not used: add tls = true")
        if self.username and self.mechanism == "PLAIN" and not self.tls:
            raise ValueError("PLAIN sends the password as it is: add tls = true, or use SCRAM")
