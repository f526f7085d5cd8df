"""The public class `Evolution`, which offers ask and tell to users who write their own loop."""

import secrets
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from neat_novelty.base.folders import locked, new_folder
from neat_novelty.base.space import NamedBounds
from neat_novelty.base.stored import report_damage
from neat_novelty.engine.ask_order import AskOrder
from neat_novelty.engine.core import Engine
from neat_novelty.engine.leader import Leader
from neat_novelty.engine.plan import Plan
from neat_novelty.engine.record import copy_for_user
from neat_novelty.engine.validation import holds_arrays, parse_outcomes
from neat_novelty.errors import FileError, InputError, TaskError
from neat_novelty.method import Distance
from neat_novelty.networks.substrate import Substrate
from neat_novelty.programs.primitives import Primitives
from neat_novelty.result import Result
from neat_novelty.runner.evolution_task import EvolutionTask
from neat_novelty.runner.figures import RunDisplay
from neat_novelty.runner.noise.retrials import TrialSettings
from neat_novelty.runner.planning import BUDGET, ConfigLike, make_plan
from neat_novelty.runner.starts import Start
from neat_novelty.runner.storage import folder as runs
from neat_novelty.runner.storage.plans import plan_from_data
from neat_novelty.scoring.choice import MethodLike
from neat_novelty.task import BaseTask, Outcome
from neat_novelty.vectors import Ranges

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Draw = Callable[["Axes", Any], object]
_ONLY_FOR_SEARCH = {
    "evaluations", "generations", "keep_going", "noisy", "on_generation", "out", "workers",
    "cluster", "measure", *TrialSettings.rules(),
}  # fmt: skip
_NOT_LISTS = Mapping | set | Outcome  # these are iterable, but are not sequences of outcomes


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
        behavior: NamedBounds | Sequence[str] = (),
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
        refused = _ONLY_FOR_SEARCH.intersection(settings)
        if refused:
            raise InputError(
                f"Evolution takes no {refused.pop()}: your own loop decides that. Leave it out."
            )
        stand_in = EvolutionTask(
            None,
            inputs,
            outputs,
            parameters=parameters,
            behavior=behavior,
            draw=draw,
            ctrnn=ctrnn,
            recurrent=recurrent,
            has_goal=has_goal,
            distance=distance,
            substrate=substrate,
            primitives=primitives,
        )
        if task is None:
            stand_in.accept_encoding(encoding)
            task = stand_in
        elif vars(stand_in) != vars(EvolutionTask()):  # some argument is not at its default
            raise InputError("Evolution takes a task or a description. Leave out one of them.")
        budget = int(BUDGET.high)  # in effect, no limit
        task, plan = make_plan(
            task,
            method,
            seed,
            budget,
            config,
            encoding,
            keep_going=True,
            settings=settings,
            start=start,
        )
        description = task.to_data() if isinstance(task, EvolutionTask) else {}
        self._set_up(task, replace(plan, evolution=description))

    def _set_up(self, task: BaseTask, plan: Plan) -> None:
        """Create the attributes, for both `__init__` and `load`."""
        self._engine = Engine(task, plan)
        self._leader = Leader(self._engine)
        self._ask_order: AskOrder | None = None  # None until the generation has been asked for
        self._asked_at = time.perf_counter()
        self._mid_tell = False  # true while `tell` changes the state, or if that was interrupted
        # For each folder, the ids of the saves there that this evolution may overwrite.
        self._save_ids: dict[Path, list[str | None]] = {}

    def ask(self) -> list[Any]:
        """Returns a list of the whole generation, which always includes the last `leader`.

        Until you call `tell`, it returns the same generation again.
        """
        engine = self._engine
        if engine.record.note:  # the note says why the population died
            raise InputError(f"There is no next generation: {engine.record.note}")
        if self._ask_order is None:
            self._ask_order = AskOrder(saved_order=[])
            self._asked_at = time.perf_counter()
        copies = [copy_for_user(engine.task, member) for member in self._leader.individuals()]
        return self._ask_order.track(copies)

    def tell(self, outcomes: Iterable[Outcome | float] | Outcome) -> None:
        """Takes an `Outcome` for each individual, or one of arrays, and breeds a new generation.

        They follow the order of the list that `ask` gave, so you may shuffle that list first.
        Under the methods `objective` and `random`, a number for each will do.
        """
        engine = self._engine
        count = len(engine.ask())
        if self._ask_order is None:
            raise InputError("tell takes the outcomes of one generation. Call ask() before each.")
        checked = parse_outcomes(engine.task, [_as_batch(outcomes, count)], count)
        in_generation_order = checked.take(self._ask_order.positions(count))
        generation = self._leader.make_generation(in_generation_order)

        self._mid_tell = True
        self._leader.tell(generation)
        engine.record.seconds += time.perf_counter() - self._asked_at
        self._ask_order = None
        self._mid_tell = False

    @property
    def leader(self) -> Any:
        """The best individual of the generation that you told last."""
        best = self._leader.best
        return copy_for_user(self._engine.task, best.individual) if best else None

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
        if self._mid_tell:
            raise InputError("tell was interrupted, so this cannot be saved. Load the last save.")
        engine = self._engine
        folder = Path(folder).resolve()
        saved_before = folder in self._save_ids and (folder / runs.PLAN).exists()
        lock = locked(folder) if saved_before else new_folder(folder, "")
        with lock:
            # Every save has a random id, which shows whether the folder's last save was ours.
            last_state = runs.load_state(folder, engine.plan) or {}
            last_id = last_state.get("save")
            if saved_before and last_id not in self._save_ids[folder]:
                raise FileError(
                    f"{folder}: another evolution has saved here since, and results are never "
                    "overwritten. Save this one in a new folder."
                )
            # After Ctrl-C the folder may hold the old save or the new, so both ids count as ours.
            new_id = secrets.token_hex(8)
            self._save_ids[folder] = [last_id, new_id]
            runs.start_run(folder, engine.plan)
            state = engine.state() | self._leader.state()
            state["save"] = new_id
            state["order"] = self._ask_order.order_to_save() if self._ask_order else None
            runs.save_state(folder, engine.plan, state)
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
        evolution = object.__new__(cls)  # skip `__init__`, which would make a new plan
        data = runs.read_plan(folder)
        with report_damage(folder):
            description = data["plan"].get("evolution")
            if description is None:
                raise FileError(
                    f"{folder}: holds a search, not an Evolution. Use 'resume', or begin from its "
                    "champion with start=."
                )
            if description:  # it is empty if the evolution was given a task
                code = {"primitives": primitives, "distance": distance, "draw": draw}
                task = EvolutionTask.from_data(description, code)
                task.accept_encoding(data["plan"]["encoding"])
            where = str(folder / runs.PLAN)
            task, plan = plan_from_data(data["plan"], where, task, method, data["version"])
            evolution._set_up(task, plan)

            state = runs.load_state(folder, plan)
            if state is None:
                raise FileError(f"{folder}: its {runs.CHECKPOINT} is missing. Use another copy.")
            evolution._engine.restore(state)
            evolution._leader.restore(state)
            if state["order"] is not None:  # it was saved between `ask` and `tell`
                evolution._ask_order = AskOrder(state["order"])
        evolution._save_ids[folder] = [state.get("save")]
        return evolution


def _as_batch(outcomes: object, count: int) -> object:
    """Return what `tell` was given as arrays, or as a list of `count` items. Raises TaskError."""
    if holds_arrays(outcomes) or isinstance(outcomes, np.ndarray):
        return outcomes
    if isinstance(outcomes, Iterable) and not isinstance(outcomes, _NOT_LISTS):
        items = list(outcomes)
        if len(items) == count:
            return items
        received = str(len(items))
    else:
        received = f"one {type(outcomes).__name__}"
    raise TaskError(
        f"tell needs a list of {count} outcomes, one for each that ask gave, not {received}"
    )
