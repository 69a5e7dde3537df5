"""The git history of a tree: its commits, the fixes among them, and the history of each file, class and method."""
