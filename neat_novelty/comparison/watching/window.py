"""Watching a race: a live window, or an animation where there is no display."""

from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from neat_novelty.comparison.watching.race import Race
from neat_novelty.comparison.watching.view import SIZE, View
from neat_novelty.engine.progress import Progress
from neat_novelty.plots import new_figure, save_frames
from neat_novelty.plots.window import Player, new_window

_FRAME = 0.4  # seconds, a pace that a class can follow
_HOLD = 3.0  # seconds that an animation rests at a solution, and at its end


class Window(View):
    def __init__(self, race: Race) -> None:
        super().__init__(new_window("Watch", SIZE), race)
        self.player = Player(self.figure, self.draw, race.step, self.tick, _FRAME)
        self.notice = self.figure.text(0.38, 0.05, "", va="center", size=12)

    def show(self) -> None:
        """Run until the window is closed."""
        self.player.show()

    def tick(self) -> None:
        """Pauses at a solution, when the pictures are of equal evaluations, and at the end."""
        self.player.paused = self.race.advance(_FRAME) or self.race.done

    def draw(self) -> None:
        super().draw()
        waiting = "Run goes on with the rest." * (self.player.paused and self.race.solved > 0)
        self.notice.set_text("Finished. Press q to close." if self.race.done else waiting)


def animate(race: Race, path: Path) -> bool:
    """Write a GIF of the race. Returns False if Ctrl-C cut it short."""
    view = View(new_figure(*SIZE, dpi=100), race)

    def frames(progress: Progress) -> Iterator[float]:
        found = False
        try:
            while True:
                view.draw()
                yield _HOLD if found or race.done else _FRAME
                if race.done:
                    return
                found = race.advance()
                for number, search in enumerate(race.searches):
                    used = search.plan.evaluations if search.done else search.record.used
                    progress.update(number, used, search.record.objective)
        except KeyboardInterrupt:
            if race.steps == 1:
                raise

    with closing(Progress([arm.plan.evaluations for arm in race.arms], 0)) as progress:
        save_frames(view.figure, frames(progress), path)
    return race.done
