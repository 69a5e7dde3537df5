"""The rules that point at a line of code, and the Finding that each of them gives.

A rule is one file in a folder of this package: `methods/` for `plan`, `changes/` for `diff` and `ranks/` for `rank`.
`catalogue.py` discovers the files, so nothing else needs an edit. Worker processes import this package, so it must not
import pandas.
"""
