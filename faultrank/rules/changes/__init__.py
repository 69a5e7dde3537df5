"""The rules that say what to check in a branch or a release."""
