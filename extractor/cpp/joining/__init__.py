"""Joins the outlines of separate files, so that every use names the class or function that it refers to."""
