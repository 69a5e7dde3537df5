"""The jobs behind both the commands and the Python API. They return tables and print nothing."""
