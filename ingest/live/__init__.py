"""Sources that are followed as they produce posts."""

from .configured import configured_sources
from .runner import run_sources

__all__ = ["configured_sources", "run_sources"]
