"""El Emam et al.'s method: which metrics predict faults beyond size."""
