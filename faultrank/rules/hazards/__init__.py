"""The rules for `hazards`, which point at races, deadlocks and leaks."""
