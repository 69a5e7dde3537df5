"""Finding the methods, and the code outside methods, that were added, edited or removed between two revisions."""
