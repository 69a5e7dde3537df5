"""How well scores order rows, against the faults that followed."""
