"""Carrozza et al.'s study: which algorithm and metrics predict best."""
