"""Commands that write generated files from the source code or the JDK."""
