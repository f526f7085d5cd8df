"""A student's learner.py, with its mistakes reported at the student's own line."""

from functools import partial
from pathlib import Path

from neat_novelty.base.user_code import catch_user_errors, run_file
from neat_novelty.bunnies.critter import Diverged
from neat_novelty.bunnies.learner import Learner
from neat_novelty.bunnies.world import Bunny, MakeLearner
from neat_novelty.errors import InputError, TaskError


def load_learner(file: str) -> MakeLearner:
    found = getattr(run_file(Path(file), "learner"), "Learner", None)
    if not isinstance(found, type):
        raise InputError(f"{file}: has no class Learner. `starter bunnies DIR` writes its outline.")
    return partial(_OwnLearner, found, file)


class _OwnLearner(Learner):
    def __init__(self, own: type[Learner], file: str, bunny: Bunny) -> None:
        self.file, self.bunny = file, bunny
        with catch_user_errors("the learner", but=Diverged):
            self.own = own(bunny)

    def step(self) -> None:
        before = self.bunny.steps_lived
        with catch_user_errors("the learner", but=Diverged):
            self.own.step()
        if (acts := self.bunny.steps_lived - before) != 1:
            raise TaskError(f"{self.file}: step called act {acts} times. Call it once a step.")
