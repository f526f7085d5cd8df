"""Judging individuals when one trial may prove nothing. Start with `contenders.py`."""
