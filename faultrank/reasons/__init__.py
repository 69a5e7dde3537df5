"""Finds the facts behind a score that a reader can check: counts, commits and lines."""
