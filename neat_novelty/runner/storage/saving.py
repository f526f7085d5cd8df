"""Saving a search as it goes."""

from pathlib import Path

from neat_novelty.runner.loop import Search
from neat_novelty.runner.loop.observers import Slices
from neat_novelty.runner.storage import folder as runs


class Checkpoints(Slices):
    """Saves a search after each slice, and however it ends."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def end_slice(self, search: Search, before_end: bool) -> None:
        if before_end:  # what a larger budget goes on from
            runs.save_state(self.folder, search.plan, search.state(), runs.BEFORE_END)
        if not search.done:
            runs.save_state(self.folder, search.plan, search.state())

    def after_run(self, search: Search) -> None:
        if search.between_generations:  # as it is when an evaluation fails
            runs.save_state(self.folder, search.plan, search.state())
