"""Reads issue tracker exports and commit messages, and classifies their faults. It does not use git."""
