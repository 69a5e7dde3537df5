"""Compares two versions of a file, and tells edits of code from edits of comments and spacing."""
