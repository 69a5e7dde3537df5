"""Prints the conclusion of an analysis on the terminal."""

import sys

from faultrank.output.terminal import print_sentence, show


def print_headline(conclusion: str) -> None:
    """Prints the conclusion and an empty line, above the tables that support it."""
    print_sentence(conclusion, sys.stdout)
    show()
