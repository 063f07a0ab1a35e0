"""A streaming sentiment monitor for social media."""
