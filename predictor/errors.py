"""The error for a user's mistake."""


class DataError(Exception):
    """A table or model that cannot be used. The message is one line with the cause and the remedy."""
