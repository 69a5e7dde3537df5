"""Writing the lists of `faults` and `classify`, and updating one that a person has reviewed. Start at update.py."""
