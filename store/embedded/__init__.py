"""The embedded server, which stands in for Redis in a data folder."""
