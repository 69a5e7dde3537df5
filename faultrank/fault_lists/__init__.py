"""Writes the lists of `faults` and `classify`, and updates a list that a person has reviewed. Start at update.py."""
