"""The loop of a search, the way that it calls the task, and its observers."""

from neat_novelty.runner.loop.search import Observer, Search

__all__ = ["Observer", "Search"]
