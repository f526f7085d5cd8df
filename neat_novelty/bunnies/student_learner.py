"""Running a student's learner.py, with its mistakes reported at the student's own line."""

from functools import partial
from pathlib import Path

from neat_novelty.base.user_code import catch_user_errors, run_file
from neat_novelty.bunnies.critter import Diverged
from neat_novelty.bunnies.learner import Learner
from neat_novelty.bunnies.world import Bunny, MakeLearner
from neat_novelty.errors import InputError, TaskError


def load_learner(file: str) -> MakeLearner:
    """Run a student's file, and return a function that gives a bunny that file's Learner."""
    module = run_file(Path(file), "learner")
    learner_class = getattr(module, "Learner", None)
    if not isinstance(learner_class, type):
        raise InputError(f"{file}: has no class Learner. `starter bunnies DIR` writes its outline.")
    # The world calls this with the one argument that is still missing, a bunny.
    return partial(_CheckedLearner, learner_class, file)


class _CheckedLearner(Learner):
    """This wraps a student's learner, to report its errors and check that it acts once a step."""

    def __init__(self, learner_class: type[Learner], file: str, bunny: Bunny) -> None:
        self.file = file
        self.bunny = bunny
        with catch_user_errors("the learner", but=Diverged):  # diverging is no bug in the code
            self.student_learner = learner_class(bunny)

    def step(self) -> None:
        steps_before = self.bunny.steps_lived  # each call of `act` adds one
        with catch_user_errors("the learner", but=Diverged):
            self.student_learner.step()
        acts = self.bunny.steps_lived - steps_before
        if acts != 1:
            raise TaskError(f"{self.file}: step called act {acts} times. Call it once a step.")
