"""The end of an analysis on the terminal."""

import sys

from faultrank.output.terminal import print_sentence, show


def print_conclusion(notes: list[str], conclusion: str) -> None:
    """The notes go with the summary. The conclusion is the result, so it goes to standard output, last of all."""
    show()
    for note in notes:
        print_sentence(note, sys.stderr)
    print_sentence(conclusion, sys.stdout)


def print_headline(conclusion: str) -> None:
    """Before the tables that bear it out."""
    print_sentence(conclusion, sys.stdout)
    show()
