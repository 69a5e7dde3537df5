"""Which files of a tree to measure, and the role and module of each."""

from extractor.discovery.opening import open_tree
from extractor.discovery.roles import language_of, role_of

__all__ = ["language_of", "open_tree", "role_of"]
