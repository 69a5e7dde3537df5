"""Names a commit in the text of reasons and findings."""

_SHORT_ID = 9  # hex digits, enough for the largest repositories
_LONGEST_SUBJECT = 72  # characters, the usual limit of a subject line


def short_id(commit: str) -> str:
    """Returns the first digits of a commit's id."""
    return commit[:_SHORT_ID]


def fix_name(commit: str, subject: str) -> str:
    """Returns a commit's short id and its subject in quotes, cut to 72 characters, to name a fix in a message."""
    cut = subject if len(subject) <= _LONGEST_SUBJECT else f"{subject[: _LONGEST_SUBJECT - 1].rstrip()}…"
    return f'{short_id(commit)} "{cut}"' if subject else short_id(commit)
