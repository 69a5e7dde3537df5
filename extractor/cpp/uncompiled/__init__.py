"""Outlines files without libclang, for the metrics that need no bound names. It decides each `#if` by itself."""
