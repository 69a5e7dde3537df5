"""Which code has tests, judged from the names in test files and from coverage reports."""
