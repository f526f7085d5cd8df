"""The public function `search`, which takes one run from a user's arguments to its result."""

from collections.abc import Callable
from pathlib import Path

from neat_novelty.errors import InputError
from neat_novelty.result import Result
from neat_novelty.runner.loop.observers import OnGeneration
from neat_novelty.runner.planning import ConfigLike, make_plan
from neat_novelty.runner.starts import Start
from neat_novelty.runner.storage.folder import new_run
from neat_novelty.runner.workers.jobs import start_search
from neat_novelty.runner.workers.pool import WORKERS
from neat_novelty.scoring.choice import MethodLike
from neat_novelty.task import BaseTask


def search(
    task: BaseTask | str,
    method: MethodLike | None = None,
    seed: int | None = None,
    evaluations: int | None = None,
    *,
    config: ConfigLike = None,
    encoding: str | None = None,
    keep_going: bool = False,
    workers: int = 1,
    cluster: str | None = None,
    out: str | Path | None = None,
    start: Start = (),
    on_generation: Callable[[Result], object] | None = None,
    **settings: object,
) -> Result:
    """This runs one search, until the task is solved or the budget is used, and returns a `Result`.

    Args:
        task: A `Task`, or a task's name such as `"maze-hard"`.
        method: A method's name, or a method of your own. For a task of your own, the default is
            novelty.
        seed: The same seed repeats a search exactly. By default a new one is drawn.
        evaluations: The budget, which is how many trials the search may run. For a task of your
            own, the default is 20,000.
        config: A neat-python config file, a `neat.Config`, or `"paper"` for a built-in task's
            published settings.
        encoding: What evolves, such as `"hyperneat"` or `"ft-neat"`, if the task offers a choice.
        keep_going: If true, the search uses its whole budget even after a solution.
        workers: How many processes share the evaluations. A script that uses more than one needs
            `if __name__ == "__main__":` around the call.
        cluster: The address of a cluster of machines that runs Dask, to use in place of `workers`.
        out: A new or empty folder to save the run in. Without it, nothing is written.
        start: A list of individuals to breed the first generation from. Each may also be a file,
            an `Elite`, a `Result` or a run's folder. A vector may be an array or a dict.
        on_generation: A function that is given the result so far after each generation. If it
            returns a true value, the search ends there, and a saved one can be resumed.
        **settings: Any further keyword is a setting, such as `k=5`.

    Raises:
        InputError: An argument does not fit. The message says how to mend it.
        TaskError: Your function raised an exception or returned something unusable. What had been
            found is in `error.result`, as it is after Ctrl-C. Before a whole generation it is None.
    """
    task, plan = make_plan(
        task, method, seed, evaluations, config, encoding, keep_going, settings, start
    )
    workers = WORKERS.parse("workers", workers)
    if on_generation is not None and not callable(on_generation):
        raise InputError(f"on_generation must be a function of a result, not {on_generation!r}")
    observers = [OnGeneration(on_generation)] if on_generation else []

    # With `out`, `new_run` writes run.json, and `start_search` writes the other files.
    with new_run(task, plan, out) as job, start_search(job, workers, cluster, observers) as run:
        while run.running:
            run.step()
    return run.result()
