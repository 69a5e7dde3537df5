"""How a fix commit is named in reasons, checks and findings."""

from faultrank.output.terminal import printable
from faultrank.output.wording import short_id

_LONGEST_SUBJECT = 72  # characters, the usual limit of a subject line


def fix_name(commit: str, subject: str) -> str:
    """Gives the id with the subject, from which a reader can judge whether the commit was a fix."""
    cut = subject if len(subject) <= _LONGEST_SUBJECT else f"{subject[: _LONGEST_SUBJECT - 1].rstrip()}…"
    return f'{short_id(commit)} "{printable(cut)}"' if subject else short_id(commit)
