"""Watching a race: a live window, or an animation where there is no display."""

from contextlib import ExitStack, closing
from pathlib import Path

from neat_novelty.comparison.watching.race import Race
from neat_novelty.comparison.watching.view import SIZE, View
from neat_novelty.plots import Film, new_figure
from neat_novelty.plots.window import Player, new_window
from neat_novelty.runner.loop.observers import Progress

_FRAME_SECONDS = 0.6  # a pace that a class can follow
_HOLD_SECONDS = 3.0  # how long an animation rests at a solution, and at its end


class Window(View):
    """A Window shows a race as it runs, with buttons to pause it and to step it."""

    def __init__(self, race: Race) -> None:
        super().__init__(new_window("Watch", (12, 6.4)), race)  # it fits a small laptop
        self.player = Player(self.figure, self.draw, race.step, self.tick, _FRAME_SECONDS)
        self.notice = self.figure.text(0.38, 0.05, "", verticalalignment="center", size=12)

    def show(self) -> None:
        """Run until the window is closed."""
        self.player.show()

    def tick(self) -> None:
        """Go on by one frame, and pause at a new solution or at the end of the race."""
        newly_solved = self.race.advance(_FRAME_SECONDS / 2)
        self.player.paused = newly_solved or self.race.done

    def draw(self) -> None:
        super().draw()
        notice = ""
        if self.race.done:
            notice = "Finished. Press q to close."
        elif self.player.paused and self.race.solved_count > 0:
            notice = "Paused. Run goes on with the others."
        self.notice.set_text(notice)


def animate(race: Race, path: Path) -> None:
    """Write a GIF of the race. After Ctrl-C or a task's failure, it holds the frames so far."""
    view = View(new_figure(*SIZE, dpi=100), race)
    film = Film(view.figure)
    try:
        progress = Progress([arm.plan.evaluations for arm in race.arms])
        with closing(progress), ExitStack() as stack:
            for search in race.searches:  # one progress bar follows all the searches
                stack.enter_context(search.observed_by(progress))
            newly_solved = False
            while True:
                view.draw()
                film.shoot(_frame_seconds(race, newly_solved))
                if race.done:
                    break
                newly_solved = race.advance()
    finally:
        if film.frames:
            film.save(path)
            print(f"Wrote {path}")


def _frame_seconds(race: Race, newly_solved: bool) -> float:
    """Return how long the animation shows the race as it now stands."""
    if newly_solved or race.done:
        return _HOLD_SECONDS
    if race.is_slow:
        return _FRAME_SECONDS
    return _FRAME_SECONDS / 3  # after the first few generations, the film speeds up
