"""Chooses the methods to read within a budget."""
