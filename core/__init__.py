"""Posts, settings and topic queries: what every other package shares."""
