"""The end of an analysis on the terminal."""

import sys

from faultrank.output.terminal import printable, say


def print_conclusion(notes: list[str], conclusion: str) -> None:
    """The notes go with the summary. The conclusion is the result, so it goes to standard output, last of all."""
    print(flush=True)
    for note in notes:
        say(note)
    sys.stderr.flush()
    print(printable(conclusion))
