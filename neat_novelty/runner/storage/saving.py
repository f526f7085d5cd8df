"""Saving a search as it goes."""

from pathlib import Path

from neat_novelty.runner.loop import Search
from neat_novelty.runner.loop.observers import Slices
from neat_novelty.runner.storage import folder as runs


class Checkpoints(Slices):
    """This saves a search after each slice, and however it ends."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def end_slice(self, search: Search) -> None:
        if not search.done:
            self.after_run(search)

    def after_run(self, search: Search) -> None:
        if search.can_be_saved:
            runs.save_state(self.folder, search.plan, search.state())
