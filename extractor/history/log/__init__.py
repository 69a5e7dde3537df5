"""Reads a repository's commits from git: their dates, files, renames, merges and churn."""
