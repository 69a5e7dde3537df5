"""Measures how well a ranking predicted the faults that were fixed after it was made."""
