"""The scoring methods behind the evidence pages."""
