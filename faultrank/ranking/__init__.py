"""From a model's scores to a Ranking, and what a reader needs beside it."""
