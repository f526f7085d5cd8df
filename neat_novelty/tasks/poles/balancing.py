"""The pole tasks: what a trial is worth, and what counts as a solution.

The behaviour is log10(1 + steps), then the cart's position and the two angles as shares of their
limits. With velocities, the objective is the steps lasted. Without, it rewards stillness:

    0.1 t / 1000 + 0.9 f,    f = 0.75 / Σ (|x| + |ẋ| + |θ1| + |θ̇1|) over the last 100 steps

Here t is the steps lasted, and f is 0 for t < 100. As in the paper, one network a generation then
takes two tests: the long run, and short runs from STARTS_NEEDED of the 625 TEST_STARTS. So a solver
may become the champion although an earlier network was stiller.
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
from neat_novelty.tasks.poles.simulator import LANES, MAX_ANGLE, TRACK, Rig, Trials, run_trials

if TYPE_CHECKING:
    from matplotlib.axes import Axes


LONG_RUN = 100_000  # steps: over half an hour of balancing
SHORT_RUN = 1_000
DAMPING_STEPS = 100
STARTS_NEEDED = 200

_RANGES = (2.16, 1.35, math.radians(3.6), math.radians(8.6))
_SHARES = (-0.9, -0.5, 0.0, 0.5, 0.9)  # 0.05, 0.25, 0.5, 0.75 and 0.95 of the way through each
TEST_STARTS = np.array([(*s, 0, 0) for s in itertools.product(_SHARES, repeat=4)])
TEST_STARTS[:, :4] *= _RANGES


@dataclass(frozen=True)
class PoleSettings(Settings):
    # From upright, doing nothing would solve it.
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
        parts = ["cart", *(["pole"] if poles == 1 else ["long pole", "short pole"])]
        places = ["cart position", *(f"{pole} angle" for pole in parts[1:])]
        state = [name for place, part in zip(places, parts) for name in (place, f"{part} speed")]
        names = Names(tuple(places if blind else state), ("push",))
        kind = "recurrent" if blind else "feed-forward"
        self.shape = NetworkShape(self.rig.inputs, 1, kind, names=names)
        self.behavior = {"log steps": (0.0, math.log10(1 + self.steps))}
        self.behavior |= dict.fromkeys(places, (-1.0, 1.0))

    def run(self, networks: Sequence[Network], steps: int, kept: int = 1) -> Trials:
        """A trial for each network, from the usual start."""
        starts = np.zeros((len(networks), 6))
        starts[:, 2] = math.radians(self.settings.start_angle)
        return run_trials(self.rig, networks, starts, steps, kept)

    def evaluate_population(
        self, individuals: Sequence[Network], seeds: Sequence[int]
    ) -> list[Outcome]:
        outcomes: list[Outcome] = []
        for first in range(0, len(individuals), LANES):  # in parts, to keep the traces small
            networks = individuals[first : first + LANES]
            trials = self.run(networks, self.steps, self.traced)
            objectives = self._objectives(trials).tolist()
            solved = (trials.lasted == self.steps).tolist()
            outcomes += map(Outcome, self._behaviors(trials), objectives, solved)
        return outcomes

    def _behaviors(self, trials: Trials) -> np.ndarray:
        """When the trial ended, in powers of ten, and where the cart and each pole then were."""
        ends = trials.final[:, 0:6:2] / (TRACK, MAX_ANGLE, MAX_ANGLE)
        places = ends[:, : self.rig.poles + 1].clip(-1, 1)
        return np.column_stack([np.log10(1 + trials.lasted), places])

    def _objectives(self, trials: Trials) -> np.ndarray:
        return trials.lasted.astype(float)

    def configs(self, encoding: str) -> Mapping[str, Path]:
        prefix = "blind-" if self.rig.blind else ""
        return {n: Path(__file__).with_name(f"{prefix}{n}.ini") for n in ("default", "paper")}

    def draw_behaviors(self, axes: Axes, behaviors: np.ndarray) -> None:
        """When and where each trial ended, coloured by the order of evaluation."""
        places, steps = behaviors[:, 1] * TRACK, 10 ** behaviors[:, 0]
        axes.scatter(places, steps, s=8, c=range(len(behaviors)), cmap="viridis_r", lw=0)
        axes.set(xlim=(-1.05 * TRACK, 1.05 * TRACK), yscale="log", ylabel="steps in the trial")
        axes.set_xlabel("where the cart ended (m); darker is later")

    def draw(self, result: Result, folder: Path) -> list[Path]:
        from neat_novelty.tasks.poles.pictures import draw_trial

        return [draw_trial(self._replay(result.network, SHORT_RUN), self.rig.poles, folder)]

    def animate(self, result: Result, folder: Path) -> list[Path]:
        from neat_novelty.tasks.poles.pictures import animate_trial

        return [animate_trial(self._replay(result.network, 400), self.rig.poles, folder)]

    def _replay(self, network: Network, steps: int) -> np.ndarray:
        """A row for each step of a trial, up to the one on which it failed."""
        lasted, trace, final = self.run([network], steps, kept=steps)
        return np.vstack([trace[0, : lasted[0]], final])[:steps]


class BlindBalancing(Balancing):
    """Two poles and no speeds, so the network must remember. Calm balancing is rewarded."""

    evaluations = 50_000
    objective_name = "damping fitness"
    steps = SHORT_RUN
    traced = DAMPING_STEPS

    def __init__(self) -> None:
        super().__init__(poles=2, blind=True)

    def _objectives(self, trials: Trials) -> np.ndarray:
        """0.1 t / 1000 + 0.9 f, where f = 0.75 / Σ (|x| + |ẋ| + |θ1| + |θ̇1|), or 0 for t < 100."""
        wobble = np.abs(trials.trace[:, :, :4]).sum(axis=2).sum(axis=1)
        damping = 0.75 / np.maximum(wobble, 1e-12)  # 0 if the very first step failed
        return 0.1 * trials.lasted / SHORT_RUN + 0.9 * damping * (trials.lasted >= DAMPING_STEPS)

    def examine(self, network: Network) -> bool:
        """The paper's two tests."""
        # The long run comes first: most networks fail it, within a few thousand steps.
        lasting = bool(self.run([network], LONG_RUN).lasted[0] == LONG_RUN)
        return lasting and self._starts_balanced(network, STARTS_NEEDED) >= STARTS_NEEDED

    def _starts_balanced(self, network: Network, needed: int = 1) -> int:
        """How many of the 625 it lasts from, or 0 as soon as that cannot be `needed`."""
        trials = run_trials(self.rig, [network], TEST_STARTS, SHORT_RUN, needed=needed)
        return int((trials.lasted == SHORT_RUN).sum())

    def measure(self, champion: Network) -> dict[str, float]:
        return {"starts_of_625": self._starts_balanced(champion)}
