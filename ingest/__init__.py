"""Archives and live sources, read into one Post type, and the Kafka publisher."""
