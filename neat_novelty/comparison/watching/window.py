"""Watching a race: a live window, or an animation where there is no display."""

from contextlib import ExitStack
from pathlib import Path

from neat_novelty.comparison.watching.race import Race
from neat_novelty.comparison.watching.view import SIZE, View
from neat_novelty.plots import Film, new_figure
from neat_novelty.plots.window import Player, new_window
from neat_novelty.runner.loop.observers import Progress

_FRAME = 0.6  # seconds, a pace that a class can follow
_HOLD = 3.0  # seconds that an animation rests at a solution, and at its end


class Window(View):
    def __init__(self, race: Race) -> None:
        super().__init__(new_window("Watch", (12, 6.4)), race)  # it fits a small laptop
        self.player = Player(self.figure, self.draw, race.step, self.tick, _FRAME)
        self.notice = self.figure.text(0.38, 0.05, "", va="center", size=12)

    def show(self) -> None:
        """Run until the window is closed."""
        self.player.show()

    def tick(self) -> None:
        """Pauses at a solution, when the pictures are of equal evaluations, and at the end."""
        self.player.paused = self.race.advance(_FRAME / 2) or self.race.done

    def draw(self) -> None:
        super().draw()
        waiting = "Paused. Run goes on with the others." * (
            self.player.paused and self.race.solved > 0
        )
        self.notice.set_text("Finished. Press q to close." if self.race.done else waiting)


def animate(race: Race, path: Path) -> None:
    """Write a GIF of the race. After Ctrl-C or a task's failure, it holds the frames so far."""
    view = View(new_figure(*SIZE, dpi=100), race)
    film, found = Film(view.figure), False
    try:
        with ExitStack() as stack:
            progress = Progress([arm.plan.evaluations for arm in race.arms])
            stack.callback(progress.close)
            for search in race.searches:
                stack.enter_context(search.observed_by(progress))
            while True:
                view.draw()
                film.shoot(_HOLD if found or race.done else _FRAME if race.slow else _FRAME / 3)
                if race.done:
                    break
                found = race.advance()
    finally:
        if film.frames:
            print(f"Wrote {film.save(path)}")
