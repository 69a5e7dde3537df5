"""The command line: one module for each command, with its options, its help and what it prints."""
