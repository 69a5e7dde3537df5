"""Measurements of speed and memory. They depend on the machine, so they are not tests."""
