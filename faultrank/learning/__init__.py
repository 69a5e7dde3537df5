"""Learning from a repository's past: earlier revisions with their later faults, the choice of model, and backtests."""
