"""A tolerant C++ parser that needs no headers. It finds classes, functions, decisions and names from the text alone."""
