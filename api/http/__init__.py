"""The HTTP API, which the dashboard's server answers under /api/v1."""
