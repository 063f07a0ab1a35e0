"""Connecting to Kafka: client settings, the topics, and errors that say how to mend them."""

import logging
import os
import re
import ssl
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from typing import Any

from kafka import KafkaAdminClient
from kafka.errors import (
    KafkaError,
    KafkaTimeoutError,
    TopicAlreadyExistsError,
    UnknownTopicOrPartitionError,
    for_code,
)

from ..core.errors import MoodvaneError
from ..core.settings.kafka import KafkaSettings

log = logging.getLogger(__name__)

PASSWORD_VARIABLE = "MOODVANE_KAFKA_PASSWORD"
CONNECT_SECONDS = 10

_ADDRESS = re.compile(r"(\[[\w:.]+\]|[\w.-]+)(:(?P<port>\d{1,5}))?")
# By a sign in the cause; the first that fits.
_ADVICE = {
    "CERTIFICATE_VERIFY": "its certificate is refused: check the host's name and [kafka] ca_file",
    "Sasl": f"it refused the login: check [kafka] username, mechanism and {PASSWORD_VARIABLE}",
    "SSL": "TLS failed: check [kafka] tls, cert_file and key_file",
    "disconnected": f"it hung up: check [kafka] tls, username, mechanism and {PASSWORD_VARIABLE}",
    "": "no answer: start it, or give its address with --kafka or [kafka] servers",
}


def client_options(settings: KafkaSettings) -> dict[str, Any]:
    """What kafka-python's producer, consumer and admin client all take."""
    servers = [server.strip() for server in settings.servers.split(",")]
    parsed = [_ADDRESS.fullmatch(server) for server in servers]
    if not all(found and int(found["port"] or 0) < 2**16 for found in parsed):
        raise MoodvaneError("give Kafka's address as HOST:PORT, or several with commas between")
    options: dict[str, Any] = {
        "bootstrap_servers": servers,
        "client_id": "moodvane",
        "bootstrap_timeout_ms": CONNECT_SECONDS * 1000,
        # The default lets a broker that is back go unnoticed for 30 s.
        "reconnect_backoff_max_ms": 2000,
        "security_protocol": "SSL" if settings.tls else "PLAINTEXT",
    }
    if settings.tls:
        options["ssl_context"] = _tls_context(settings)
    if settings.username:
        if not (password := os.environ.get(PASSWORD_VARIABLE)):
            raise MoodvaneError(f"[kafka] has a username: put its password in {PASSWORD_VARIABLE}")
        options |= {
            "security_protocol": f"SASL_{options['security_protocol']}",
            "sasl_mechanism": settings.mechanism,
            "sasl_plain_username": settings.username,
            "sasl_plain_password": password,
        }
    return options


def ensure_topic(settings: KafkaSettings, topic: str) -> str:
    """Creates the topic unless it exists, and gives its id."""
    with _admin(settings) as admin:
        if admin.describe_topics([topic])[0]["error_code"]:
            # Replication is left to the broker's default. Another role may get there first.
            with suppress(TopicAlreadyExistsError):
                admin.create_topics({topic: {"num_partitions": settings.partitions}})
        admin.wait_for_topics([topic], timeout_ms=60_000)
        return str(admin.describe_topics([topic])[0]["topic_id"])


def count_partitions(settings: KafkaSettings, topic: str) -> int:
    """0 if there is no such topic."""
    with _admin(settings) as admin:
        (found,) = admin.describe_topics([topic])
        if found["error_code"] not in (0, UnknownTopicOrPartitionError.errno):
            raise for_code(found["error_code"])(topic)
        return len(found["partitions"])


@contextmanager
def explained(settings: KafkaSettings) -> Iterator[None]:
    """Turns kafka-python's errors into ours.

    A refused password, a bad certificate and a closed port all raise the same timeout. The cause
    is only in the library's log, so that is read too. It is noisy, and shown only for debugging.
    """
    causes = _ConnectionFailures()
    logger = logging.getLogger("kafka")
    logger.setLevel(logging.WARNING)
    logger.propagate = False
    logger.addHandler(causes)
    try:
        yield
    except KafkaError as error:
        raise MoodvaneError(f"Kafka at {settings.servers}: {causes.last or error}") from error
    finally:
        logger.removeHandler(causes)


@contextmanager
def _admin(settings: KafkaSettings) -> Iterator[KafkaAdminClient]:
    with explained(settings), closing(KafkaAdminClient(**client_options(settings))) as admin:
        yield admin


class _ConnectionFailures(logging.Handler):
    last = ""

    def emit(self, record: logging.LogRecord) -> None:
        log.debug("kafka-python says", extra={"detail": record.getMessage()})
        if str(record.msg).startswith("Bootstrap connection") and isinstance(record.args, tuple):
            cause = str(record.args[1]).removeprefix("KafkaConnectionError: ")
            if self.last and isinstance(record.args[1], KafkaTimeoutError):
                return  # the last try was only cut short
            advice = next(advice for sign, advice in _ADVICE.items() if sign in cause)
            self.last = f"{advice} ({cause})"


def _tls_context(settings: KafkaSettings) -> ssl.SSLContext:
    try:
        context = ssl.create_default_context(cafile=settings.ca_file or None)
        if settings.cert_file:
            context.load_cert_chain(settings.cert_file, settings.key_file or None)
    except OSError as error:
        raise MoodvaneError(
            f"[kafka] ca_file, cert_file and key_file must name PEM files: {error}"
        ) from error
    return context
