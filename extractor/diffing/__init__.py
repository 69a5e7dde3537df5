"""What differs between two revisions: the methods, and the code outside them, that were added, edited or removed."""
