"""Turns finished results into words, and writes them to the terminal or to files."""
