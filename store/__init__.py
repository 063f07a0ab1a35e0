"""Everything that knows a Redis key, and the embedded server."""
