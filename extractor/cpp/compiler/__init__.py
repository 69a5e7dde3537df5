"""Uses libclang to find what the names in a file refer to."""
