"""Tables in; validation, comparison, models and rankings out. Knows nothing of parsers or git."""
