"""Saving a run in a folder, and resuming it. Start with `folder.py`."""
