"""Learns from a repository's past: labels earlier revisions, chooses and fits a model, and runs backtests."""
