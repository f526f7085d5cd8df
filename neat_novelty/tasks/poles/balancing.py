"""The pole tasks: what a trial is worth, and what counts as a solution.

The behaviour is log10(1 + steps), then the cart's position and the two angles as shares of their
limits. If the network sees the speeds, the objective is the steps lasted. If the network is blind
to them, the objective rewards stillness:

    0.1 t / 1000 + 0.9 f,    f = 0.75 / Σ (|x| + |ẋ| + |θ1| + |θ̇1|) over the last 100 steps

Here t is the steps lasted, and f is 0 for t < 100. As in the paper, one network a generation then
takes two tests. It must last the long run, and last a short run from STARTS_NEEDED of the 625
TEST_STARTS. So a solver may become the champion although an earlier network was stiller.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from neat_novelty.base.settings import Settings, setting
from neat_novelty.networks.network import Network
from neat_novelty.networks.topology import Names
from neat_novelty.result import Result
from neat_novelty.task import BaseTask, NetworkShape, Outcome
from neat_novelty.tasks.poles.simulator import (
    LANES,
    LONG_ANGLE,
    MAX_ANGLE,
    STATE_SIZE,
    TRACK,
    Rig,
    Trials,
    run_trials,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes


LONG_RUN = 100_000  # steps: over half an hour of balancing
SHORT_RUN = 1_000
DAMPING_STEPS = 100
STARTS_NEEDED = 200

# A test start has one of five values of x, its speed, the long pole's angle and its speed, in
# every combination. The short pole starts upright and still.
_LIMITS = (2.16, 1.35, math.radians(3.6), math.radians(8.6))
_SHARES = (-0.9, -0.5, 0.0, 0.5, 0.9)  # 0.05, 0.25, 0.5, 0.75 and 0.95 of the way through a range
TEST_STARTS = np.array([(*shares, 0, 0) for shares in itertools.product(_SHARES, repeat=4)])
TEST_STARTS[:, :4] *= _LIMITS


@dataclass(frozen=True)
class PoleSettings(Settings):
    # The lean cannot be 0, because an exactly upright pole balances with no help.
    start_angle: float = setting(
        1.0, "The long pole starts with a lean of this many degrees.", 0.1, 36
    )


class Balancing(BaseTask[Network]):
    """The network sees the whole state. The objective is the steps it lasts."""

    method = "objective"
    evaluations = 20_000
    objective_name = "step count"
    settings: PoleSettings = PoleSettings()
    steps = LONG_RUN
    traced = 1  # how many of a trial's last steps the objective needs

    def __init__(self, poles: int, blind: bool = False) -> None:
        self.rig = Rig(poles, blind)
        pole_names = ["pole"] if poles == 1 else ["long pole", "short pole"]
        state = ["cart position", "cart speed"]
        for pole in pole_names:
            state += [f"{pole} angle", f"{pole} speed"]
        positions = state[::2]  # every name but the speeds
        inputs = tuple(positions if blind else state)
        kind = "recurrent" if blind else "feed-forward"
        self.shape = NetworkShape(len(inputs), 1, kind, names=Names(inputs, ("push",)))
        self.behavior = {"log steps": (0.0, math.log10(1 + self.steps))}
        self.behavior |= dict.fromkeys(positions, (-1.0, 1.0))

    def run(self, networks: Sequence[Network], steps: int, traced: int = 1) -> Trials:
        """Run a trial for each network from the usual start, and keep its last `traced` steps."""
        starts = np.zeros((len(networks), STATE_SIZE))
        starts[:, LONG_ANGLE] = math.radians(self.settings.start_angle)
        return run_trials(self.rig, networks, starts, steps, traced)

    def evaluate_population(
        self, individuals: Sequence[Network], seeds: Sequence[int]
    ) -> list[Outcome]:
        outcomes: list[Outcome] = []
        for first in range(0, len(individuals), LANES):  # in batches, to keep the traces small
            networks = individuals[first : first + LANES]
            trials = self.run(networks, self.steps, self.traced)
            objectives = self._objectives(trials).tolist()
            solved = (trials.lasted == self.steps).tolist()
            outcomes.extend(map(Outcome, self._behaviors(trials), objectives, solved))
        return outcomes

    def _behaviors(self, trials: Trials) -> np.ndarray:
        """Return when each trial ended, in powers of ten, and where the cart and poles were."""
        positions = trials.final[:, :STATE_SIZE:2]  # x and the two angles, without their speeds
        shares = np.clip(positions / (TRACK, MAX_ANGLE, MAX_ANGLE), -1, 1)
        # With one pole, the slice leaves out the short pole's angle.
        return np.column_stack([np.log10(1 + trials.lasted), shares[:, : 1 + self.rig.poles]])

    def _objectives(self, trials: Trials) -> np.ndarray:
        return trials.lasted.astype(float)

    def configs(self, encoding: str) -> Mapping[str, Path]:
        prefix = "blind-" if self.rig.blind else ""
        return {
            name: Path(__file__).with_name(f"{prefix}{name}.ini") for name in ("default", "paper")
        }

    def draw_behaviors(self, axes: Axes, behaviors: np.ndarray) -> None:
        """Plot when and where each trial ended, coloured by the order of evaluation."""
        # A behaviour begins with the logarithm of the steps, and then x as a share of TRACK.
        steps = 10 ** behaviors[:, 0]
        x = behaviors[:, 1] * TRACK
        axes.scatter(x, steps, s=8, c=range(len(x)), cmap="viridis_r", linewidth=0)
        axes.set(xlim=(-1.05 * TRACK, 1.05 * TRACK), yscale="log", ylabel="steps in the trial")
        axes.set_xlabel("where the cart ended (m); darker is later")

    def draw(self, result: Result, folder: Path) -> list[Path]:
        from neat_novelty.tasks.poles.pictures import draw_trial

        return [draw_trial(self._replay(result.network, SHORT_RUN), self.rig.poles, folder)]

    def animate(self, result: Result, folder: Path) -> list[Path]:
        from neat_novelty.tasks.poles.pictures import animate_trial

        return [animate_trial(self._replay(result.network, steps=400), self.rig.poles, folder)]

    def _replay(self, network: Network, steps: int) -> np.ndarray:
        """Return a row for each step of a trial. If a step failed, that step is the last row."""
        trials = self.run([network], steps, traced=steps)
        (lasted,) = trials.lasted
        (trace,) = trials.trace
        if lasted == steps:
            return trace
        return np.vstack([trace[:lasted], trials.final])


class BlindBalancing(Balancing):
    """The network sees no speeds, so it must remember. Balancing two poles calmly is rewarded."""

    evaluations = 50_000
    objective_name = "damping fitness"
    steps = SHORT_RUN
    traced = DAMPING_STEPS

    def __init__(self) -> None:
        super().__init__(poles=2, blind=True)

    def _objectives(self, trials: Trials) -> np.ndarray:
        """Return the paper's damping fitness: 0.1 * the share of steps lasted + 0.9 * damping."""
        # Sum x, its speed, the long pole's angle and its speed, and then sum over the steps.
        wobble = np.abs(trials.trace[:, :, :4]).sum(axis=2).sum(axis=1)
        damping = 0.75 / np.maximum(wobble, 1e-12)  # the wobble is 0 if the very first step failed
        damping[trials.lasted < DAMPING_STEPS] = 0
        return 0.1 * trials.lasted / SHORT_RUN + 0.9 * damping

    def examine(self, network: Network) -> bool:
        """Return whether the network passes the paper's two tests."""
        # The long run comes first: most networks fail it, within a few thousand steps.
        if self.run([network], LONG_RUN).lasted[0] < LONG_RUN:
            return False
        return self._count_starts_balanced(network, STARTS_NEEDED) >= STARTS_NEEDED

    def _count_starts_balanced(self, network: Network, needed: int = 1) -> int:
        """Count the test starts from which the network lasts a short run.

        If fewer than `needed` can last, the trials stop early and the count may be 0.
        """
        trials = run_trials(self.rig, [network], TEST_STARTS, SHORT_RUN, needed=needed)
        return trials.lasted.tolist().count(SHORT_RUN)

    def measure(self, champion: Network) -> dict[str, float]:
        return {"starts_of_625": self._count_starts_balanced(champion)}
