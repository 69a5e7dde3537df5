"""From scored rows to rankings: their reasons, their sums and their order."""
