"""Telling code from comments and literals in Java and C++, without a parser."""
