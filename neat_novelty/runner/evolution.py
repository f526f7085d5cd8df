"""`Evolution`: ask and tell, for those who run the loop themselves."""

import secrets
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from neat_novelty.base.folders import locked, new_folder
from neat_novelty.base.stored import reading
from neat_novelty.engine.asked import AskedLists
from neat_novelty.engine.core import Engine
from neat_novelty.engine.leader import Leader
from neat_novelty.engine.outcomes import as_outcomes, holds_arrays
from neat_novelty.engine.plan import Plan
from neat_novelty.engine.record import copy_for_user
from neat_novelty.errors import FileError, InputError, TaskError
from neat_novelty.method import Distance
from neat_novelty.networks.substrate import Substrate
from neat_novelty.programs.primitives import Primitives
from neat_novelty.result import Result
from neat_novelty.runner.evolution_task import Described
from neat_novelty.runner.figures import RunDisplay
from neat_novelty.runner.noise.settings import TrialSettings
from neat_novelty.runner.planning import BUDGET, ConfigLike, make_plan
from neat_novelty.runner.starts import Start
from neat_novelty.runner.storage import folder as runs
from neat_novelty.runner.storage.plans import plan_from_data
from neat_novelty.scoring.choice import MethodLike
from neat_novelty.task import BaseTask, Bounds, Outcome
from neat_novelty.vectors import Ranges

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Draw = Callable[["Axes", Any], object]
_ONLY_FOR_SEARCH = {"evaluations", "generations", "keep_going", "noisy", "on_generation", "out"}
_ONLY_FOR_SEARCH |= {"workers", "cluster", "measure", *TrialSettings.rules()}
_NOT_LISTS = Mapping | set | Outcome


class Evolution:
    """An evolution leaves the loop to you: `ask` for a generation, try it, and `tell` how it did.

    It has no budget, and confirms no solution by further trials.

    Args:
        inputs, outputs, parameters, behavior, draw, ctrnn, recurrent, has_goal, distance,
            substrate, primitives: These describe the individuals, as they do for `Task`.
        task: A task to take that description from. It is never run.
        method, seed, config, encoding, start, **settings: These work as they do for `search`.
    """

    def __init__(
        self,
        task: BaseTask | str | None = None,
        *,
        inputs: int | Sequence[str] = 0,
        outputs: int | Sequence[str] = 0,
        parameters: int | Ranges = 0,
        behavior: Mapping[str, Bounds | None] | Sequence[str] = (),
        draw: Draw | None = None,
        ctrnn: bool = False,
        recurrent: bool = False,
        has_goal: bool = True,
        distance: Distance | None = None,
        substrate: Substrate | None = None,
        primitives: Primitives | None = None,
        method: MethodLike | None = None,
        seed: int | None = None,
        config: ConfigLike = None,
        encoding: str | None = None,
        start: Start = (),
        **settings: object,
    ) -> None:
        for name in _ONLY_FOR_SEARCH.intersection(settings):
            raise InputError(
                f"Evolution takes no {name}: your own loop decides that. Leave it out."
            )
        described = Described(
            None, inputs, outputs, parameters=parameters, behavior=behavior, draw=draw,
            ctrnn=ctrnn, recurrent=recurrent, has_goal=has_goal, distance=distance,
            substrate=substrate, primitives=primitives,
        )  # fmt: skip
        if task is None:
            task = described.taking(encoding)
        elif vars(described) != vars(Described()):
            raise InputError("Evolution takes a task or a description. Leave out one of them.")
        task, plan = make_plan(
            task, method, seed, int(BUDGET.high), config, encoding, True, settings, start
        )
        stored = task.to_data() if isinstance(task, Described) else {}
        self._begin(task, replace(plan, evolution=stored))

    def _begin(self, task: BaseTask, plan: Plan) -> None:
        self._engine = Engine(task, plan)
        self._leader = Leader(self._engine)
        self._lists: AskedLists | None = None  # None until the generation has been asked for
        self._asked_at = time.perf_counter()
        self._whole = True  # false if `tell` was cut off
        self._saves: dict[Path, list[str | None]] = {}  # those that each folder may hold, as ours

    def ask(self) -> list[Any]:
        """Returns a list of the whole generation, which always includes the last `leader`.

        Until you call `tell`, it returns the same generation again.
        """
        engine = self._engine
        if engine.record.note:
            raise InputError(f"There is no next generation: {engine.record.note}")
        if self._lists is None:
            self._lists = AskedLists([])
            self._asked_at = time.perf_counter()
        return self._lists.give(
            [copy_for_user(engine.task, one) for one in self._leader.individuals()]
        )

    def tell(self, outcomes: Iterable[Outcome | float] | Outcome) -> None:
        """Takes an `Outcome` for each individual, or one of arrays, and breeds a new generation.

        They follow the order of the list that `ask` gave, so you may shuffle that list first.
        Under the methods `objective` and `random`, a number for each will do.
        """
        engine = self._engine
        count = len(engine.ask())
        if self._lists is None:
            raise InputError("tell takes the outcomes of one generation. Call ask() before each.")
        told: Any = outcomes
        if not (holds_arrays(outcomes) or isinstance(outcomes, np.ndarray)):
            in_order = isinstance(outcomes, Iterable) and not isinstance(outcomes, _NOT_LISTS)
            told = list(outcomes) if in_order else []
            if len(told) != count:
                raise TaskError(
                    f"tell needs a list of {count} outcomes, one for each that ask gave, not "
                    f"{len(told) if in_order else f'one {type(outcomes).__name__}'}"
                )
        checked = as_outcomes(engine.task, [told], count)
        generation = self._leader.generation(checked.take(self._lists.positions(count)))

        self._whole = False
        self._leader.tell(generation)
        engine.record.seconds += time.perf_counter() - self._asked_at
        self._lists = None
        self._whole = True

    @property
    def leader(self) -> Any:
        """The best individual of the generation that you told last."""
        best = self._leader.best
        return best and copy_for_user(self._engine.task, best.individual)

    def result(self) -> Result:
        """Returns a `Result`, whose champion is the best individual so far.

        In self-play a score depends on the rivals, so old scores prove nothing: read `leader`. The
        champion becomes `leader` too, as soon as any individual gets two different outcomes. Its
        `objective` is then that of one trial, and probably lucky.
        """
        engine = self._engine
        if engine.record.champion is None:
            raise InputError("There is no result until tell has been given a finite objective.")
        result = engine.result(RunDisplay(engine.task))
        result.remarks.extend(engine.evolver.remarks(result.history))
        return result

    def save(self, folder: str | Path) -> None:
        """Saves the evolution in a new folder, or in the one that holds its last save."""
        if not self._whole:
            raise InputError("tell was interrupted, so this cannot be saved. Load the last save.")
        engine = self._engine
        folder = Path(folder).resolve()
        again = folder in self._saves and (folder / runs.PLAN).exists()
        with locked(folder) if again else new_folder(folder, ""):
            last_save = (runs.load_state(folder, engine.plan) or {}).get("save")
            if again and last_save not in self._saves[folder]:
                raise FileError(
                    f"{folder}: another evolution has saved here since, and results are never "
                    "overwritten. Save this one in a new folder."
                )
            # The save is named before it is written, so Ctrl-C leaves one of two that are ours.
            name = secrets.token_hex(8)
            self._saves[folder] = [last_save, name]
            own = {"save": name, "order": self._lists and self._lists.order_to_save()}
            runs.start_run(folder, engine.plan)
            runs.save_state(folder, engine.plan, engine.state() | self._leader.state() | own)
            if engine.record.champion:
                runs.finish_run(folder, engine.task, self.result())

    @classmethod
    def load(
        cls,
        folder: str | Path,
        task: BaseTask | str | None = None,
        *,
        method: MethodLike | None = None,
        primitives: Primitives | None = None,
        distance: Distance | None = None,
        draw: Draw | None = None,
    ) -> "Evolution":
        """Goes on exactly from a save.

        A folder holds no code, so give again any `task`, `method`, `primitives`, `distance` or
        `draw` of your own.
        """
        folder = Path(folder).resolve()
        evolution = object.__new__(cls)
        data = runs.read_plan(folder)
        with reading(folder):
            described = data["plan"].get("evolution")
            if described is None:
                raise FileError(
                    f"{folder}: holds a search, not an Evolution. Use 'resume', or begin from its "
                    "champion with start=."
                )
            if described:
                code = {"primitives": primitives, "distance": distance, "draw": draw}
                task = Described.from_data(described, code).taking(data["plan"]["encoding"])
            where = str(folder / runs.PLAN)
            task, plan = plan_from_data(data["plan"], where, task, method, data["version"])
            evolution._begin(task, plan)
            if (state := runs.load_state(folder, plan)) is None:
                raise FileError(f"{folder}: its {runs.CHECKPOINT} is missing. Use another copy.")
            evolution._engine.restore(state)
            evolution._leader.restore(state)
            if state["order"] is not None:
                evolution._lists = AskedLists(state["order"])
        evolution._saves[folder] = [state.get("save")]
        return evolution
