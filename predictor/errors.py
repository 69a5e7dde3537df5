"""The error that is raised when a user's data cannot be used."""


class DataError(Exception):
    """Raised for a table or model that cannot be used. The message is one line with the cause and the remedy."""
