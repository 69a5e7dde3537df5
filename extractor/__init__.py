"""Source code and history in, tables out."""
