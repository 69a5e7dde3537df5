"""The method of El Emam et al., which tests which metrics predict faults after controlling for size."""
