"""Draws finished results as self-contained HTML pages."""
