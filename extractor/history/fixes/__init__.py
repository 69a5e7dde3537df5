"""Decides which commits are fixes, and what kind of code they changed."""
