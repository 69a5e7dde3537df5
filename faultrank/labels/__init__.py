"""Reads known faults from commit messages, a tracker's export or a fault list, and turns them into labels."""
