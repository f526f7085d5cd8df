"""Choosing a champion when one trial may prove nothing. Start with `contenders.py`."""
