"""From the facts of separate files to one system."""
