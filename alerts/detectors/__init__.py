"""Pure state machines over event-time buckets. Each is a Struct, so that it can be stored."""
