"""Fault labels that are made with git alone, so that they do not depend on the code that they judge."""
