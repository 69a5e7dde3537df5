"""What tests reach: by the names in test files, and by coverage reports."""
