"""One command for each page of docs/evidence, which prints the tables of that page."""
