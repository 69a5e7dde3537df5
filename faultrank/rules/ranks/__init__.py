"""The rule under which `rank` reports its first rows in SARIF."""
