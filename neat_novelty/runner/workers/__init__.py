"""Running searches in this process, in others, or on a cluster. Start with `jobs.py`."""
