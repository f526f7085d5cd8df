"""Virtual creatures (Lehman and Stanley, 2011): bodies and brains that evolve together."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from neat_novelty.bodies.creature import Creature
from neat_novelty.bodies.genes import HEAVIEST, MOST_BOXES
from neat_novelty.result import Result
from neat_novelty.task import BaseTask, Outcome
from neat_novelty.tasks.robots.creatures.trial import run_trial

TALLEST = 1.0  # m: the top of the repertoire's grid


class Creatures(BaseTask[Creature]):
    """This task rewards a creature for the distance that it travels. Its body is its behaviour."""

    encodings = ("bodies",)
    method = "local-competition"
    evaluations = 20_000
    has_goal = False
    objective_name = "distance (m)"
    behavior = {
        "height (m)": (0, TALLEST),
        "mass (kg)": (0, HEAVIEST),
        "active joints": (-0.5, MOST_BOXES - 0.5),
    }

    def evaluate_population(
        self, individuals: Sequence[Creature], seeds: Sequence[int]
    ) -> list[Outcome]:
        outcomes = []
        for creature in individuals:
            trial = run_trial(creature)
            behavior = (trial.height, trial.mass, len(creature.jointed))
            outcomes.append(Outcome(behavior, trial.distance, viable=trial.sound))
        return outcomes

    def configs(self, encoding: str) -> Mapping[str, Path]:
        return {"default": Path(__file__).with_name("default.ini")}

    def measure(self, champion: Creature) -> dict[str, float]:
        trial = run_trial(champion)
        return {
            "body_lengths": trial.distance / (trial.length or 1),  # never divide by 0
            "unstable": float(not trial.sound),
        }

    def animate(self, result: Result, folder: Path) -> list[Path]:
        from neat_novelty.tasks.robots.creatures.zoo import save_zoo

        return save_zoo(result.repertoire, folder)


def make(name: str) -> Creatures:
    return Creatures()
