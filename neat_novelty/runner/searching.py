"""`search`: one run, from a user's arguments to its result."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from neat_novelty.errors import InputError
from neat_novelty.result import Result
from neat_novelty.runner.folder import new_run
from neat_novelty.runner.jobs import running
from neat_novelty.runner.observers import OnGeneration
from neat_novelty.runner.planning import ConfigLike, make_plan
from neat_novelty.runner.starts import Start
from neat_novelty.runner.workers import WORKERS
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
    """Search until the first solver, or until `evaluations` are used.

    Args:
        task: A `Task`, or a name as the `run` command takes it, such as "maze-hard".
        method: A method's name, or a scorer of your own: a function from `Outcomes` to a fitness
            for each, a `Scorer` subclass or instance, or a `Method`. By default, the task's.
        seed: Repeats a search. By default a new one is drawn, and the result records it.
        evaluations: The budget. By default, the task's.
        config: A neat-python config file, a `neat.Config`, or "paper" for the published settings.
        encoding: Such as "hyperneat". By default, the task's first.
        keep_going: Whether to use the whole budget despite a solution.
        workers: How many processes share the evaluations. The result is the same.
        cluster: The address of a Dask scheduler, in place of `workers`.
        out: A new or empty folder to save the run in. Without it, nothing is written.
        start: Individuals to begin from, or their files, or `Elite`s or `Result`s. The first
            generation is these and their mutants. A whole repertoire may take several.
        on_generation: Called with the result so far after each generation. If it returns a true
            value, the search stops there, and a saved one can be resumed.
        **settings: Any setting of the task, the method or the evolver, such as `k=5`.

    Raises:
        InputError: For an argument that does not fit.
        TaskError: If the task or the scorer fails. Its `result`, like that of a
            KeyboardInterrupt, is what had been found, or None before the first generation's end.
    """
    task, plan = make_plan(
        task, method, seed, evaluations, config, encoding, keep_going, settings, start
    )
    WORKERS.parse("workers", workers)
    if not (on_generation is None or callable(on_generation)):
        raise InputError(f"on_generation must be a function of a result, not {on_generation!r}")
    observers = [OnGeneration(on_generation)] if on_generation else []

    # With `out`, the first writes run.json, and the second the checkpoints and then the results.
    with new_run(task, plan, out) as job, running(job, workers, cluster, observers) as run:
        while run.running:
            run.step()
    result = run.result()
    return result if run.done else replace(result, note="It was stopped by on_generation.")
