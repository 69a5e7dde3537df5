"""Tracker exports and commit messages in; faults with their types out. Plain text and tables only: no git."""
