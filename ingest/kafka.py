"""Connecting to Kafka: client settings, the topics, and errors that say how to mend them."""

import logging
import os
import re
import socket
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
_DEFAULT_PORT = 9092
_PROBE_SECONDS = 2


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
    """Counts a topic's partitions: 0 if there is no such topic."""
    with _admin(settings) as admin:
        (found,) = admin.describe_topics([topic])
        if found["error_code"] not in (0, UnknownTopicOrPartitionError.errno):
            raise for_code(found["error_code"])(topic)
        return len(found["partitions"])


@contextmanager
def explained(settings: KafkaSettings) -> Iterator[None]:
    """Turns kafka-python's errors into ours."""
    # Its log is noisy, and shown only for debugging.
    debugging = log.isEnabledFor(logging.DEBUG)
    logging.getLogger("kafka").setLevel(logging.WARNING if debugging else logging.CRITICAL)
    try:
        yield
    except KafkaError as error:
        cause = _why_no_answer(settings) if isinstance(error, KafkaTimeoutError) else ""
        raise MoodvaneError(f"Kafka at {settings.servers}: {cause or error}") from error


@contextmanager
def _admin(settings: KafkaSettings) -> Iterator[KafkaAdminClient]:
    with explained(settings), closing(KafkaAdminClient(**client_options(settings))) as admin:
        yield admin


def _why_no_answer(settings: KafkaSettings) -> str:
    """Connects once more by hand, since the library gives one timeout for every cause."""
    problems = [_connection_problem(server, settings) for server in settings.servers.split(",")]
    if all(problems):
        return problems[0]
    if settings.username:
        return f"it let no one in: check [kafka] username, mechanism, tls and {PASSWORD_VARIABLE}"
    return "it is there, but didn't answer in time: check [kafka] tls, cert_file and username"


def _connection_problem(server: str, settings: KafkaSettings) -> str:
    found = _ADDRESS.fullmatch(server.strip())
    host, port = (found[1].strip("[]"), int(found["port"] or _DEFAULT_PORT)) if found else ("", 0)
    try:
        connection = socket.create_connection((host, port), _PROBE_SECONDS)
    except OSError as error:
        return f"no answer: start it, or give its address with --kafka or [kafka] servers ({error})"
    try:
        with connection:
            if settings.tls:
                _tls_context(settings).wrap_socket(connection, server_hostname=host).close()
    except ssl.SSLCertVerificationError as error:
        advice = "check the host's name and [kafka] ca_file"
        return f"its certificate is refused: {advice} ({error.verify_message})"
    except OSError as error:
        return f"TLS failed: check [kafka] tls, cert_file and key_file ({error})"
    return ""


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
