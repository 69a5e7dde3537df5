"""The rules that say what to check in one method of a reading plan. `base.py` has what they share."""
