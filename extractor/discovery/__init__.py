"""Which files of a tree to measure, the role and module of each, and reading them from disk or from git."""
