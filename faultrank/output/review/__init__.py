"""A Review in words, as a table, as a pull-request comment and as SARIF."""
