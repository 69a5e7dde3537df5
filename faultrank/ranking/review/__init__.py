"""What `diff` says of a change: where to look first, what to check there, and where risk rose and fell."""
