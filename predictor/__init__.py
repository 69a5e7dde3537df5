"""Fits and evaluates fault prediction models on tables of metrics. This package knows nothing of parsers or git."""
