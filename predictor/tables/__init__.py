"""Reads tables of metrics and lists of faults, as people and other tools save them."""
