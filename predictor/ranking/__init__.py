"""Turns scored rows into rankings: explains the scores, adds them up to files and modules, and sorts the rows."""
