"""The loop of a search, the way that it calls the task, and its observers."""
