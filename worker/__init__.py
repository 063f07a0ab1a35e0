"""The batch pipeline, and the Kafka and embedded loops that feed it."""

import logging

# A replay sets up no log, and its summary says the same. Python would print bare messages.
logging.getLogger(__name__).addHandler(logging.NullHandler())
