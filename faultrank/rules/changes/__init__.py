"""The rules that say what to check in a branch or a release. `base.py` and `constructs.py` have what they share."""
