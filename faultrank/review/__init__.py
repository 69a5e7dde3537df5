"""Reviews the changes of a branch or a release, for the `diff` command."""
