"""The Java front end.

Each file is lowered on its own (`lower`) into its declarations and a list of operations, with names as written. Then,
knowing every file's declarations and the JDK's, `bind` runs each file's operations to find what each name refers to.
"""
