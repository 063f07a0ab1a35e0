"""[kafka]: the brokers and topics."""

from .section import Section


class KafkaSettings(Section, frozen=True):
    pass
