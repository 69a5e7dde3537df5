"""Runs the hazard rules over a tree, and puts their findings in order. It does not import pandas."""
