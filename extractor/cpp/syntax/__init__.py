"""What the text of a file says, without any library: its classes, functions, decisions and written names."""
