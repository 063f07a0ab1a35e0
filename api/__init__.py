"""Moodvane as Python functions, and HTTP and MCP over them."""
