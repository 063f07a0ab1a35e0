"""Detectors, incidents and delivery."""
