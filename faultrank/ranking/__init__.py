"""Scores the rows of a tree or a table with the chosen model, and puts them in order."""
