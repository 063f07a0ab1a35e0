"""The batch pipeline, and the Kafka and embedded loops that feed it."""
