"""The conclusion of an analysis on the terminal."""

import sys

from faultrank.output.terminal import print_sentence, show


def print_headline(conclusion: str) -> None:
    """Before the tables that bear it out."""
    print_sentence(conclusion, sys.stdout)
    show()
