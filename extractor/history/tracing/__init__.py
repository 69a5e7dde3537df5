"""Finds the files, classes and methods of today's tree that each earlier commit changed."""
