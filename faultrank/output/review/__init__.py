"""Writes a Review as a table, a pull-request comment or SARIF."""
