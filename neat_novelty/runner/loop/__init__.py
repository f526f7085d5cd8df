"""The loop of a search: how it calls the task, and who hears of each generation."""

from neat_novelty.runner.loop.search import Observer, Search

__all__ = ["Observer", "Search"]
