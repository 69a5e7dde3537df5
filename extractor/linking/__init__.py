"""Links the facts of separate files into one system."""
