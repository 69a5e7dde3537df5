"""Where faults come from: the git log, a tracker's export or a reviewed list. Each gives a FaultLog."""
