"""Asking libclang what the names in a file refer to."""
