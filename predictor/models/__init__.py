"""Prediction models: their file format, their fitting, and the scores that they give."""
