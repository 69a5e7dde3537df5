"""The Python API: one short function for each job."""
