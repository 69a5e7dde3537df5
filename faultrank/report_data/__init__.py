"""Gathers the data that the HTML report shows beside a ranking, while the tree is still open."""
