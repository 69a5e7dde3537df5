"""Binding a Java file's names to declarations, as the compiler would. What cannot be found costs only its own uses."""
