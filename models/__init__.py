"""Sentiment models."""
