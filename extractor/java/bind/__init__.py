"""Binds a Java file's names to declarations, as the compiler would. An unresolved name affects only its own uses."""
