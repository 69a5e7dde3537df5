"""What git knows of a tree: its commits, the fixes among them, and the history of each file and class."""
