"""The error for a user's mistake."""


class SourceError(Exception):
    """A tree, repository or setting that cannot be used. The message is one line with the cause and the remedy."""


class NoSourceError(SourceError):
    """The tree has no file to measure."""
