"""Running searches: one from Python, or many for a comparison."""

from collections.abc import Sequence
from pathlib import Path

from neat_novelty.base.files import new_folder
from neat_novelty.engine.plan import make_plan
from neat_novelty.engine.slices import Job, Probe
from neat_novelty.engine.starts import Start
from neat_novelty.engine.work import Watcher, Work
from neat_novelty.engine.workers import WORKERS
from neat_novelty.errors import InputError
from neat_novelty.result import Result
from neat_novelty.scoring.choice import MethodLike
from neat_novelty.task import BaseTask


def search(
    task: BaseTask | str,
    method: MethodLike | None = None,
    seed: int | None = None,
    evaluations: int | None = None,
    *,
    config: str | Path | None = None,
    encoding: str | None = None,
    keep_going: bool = False,
    workers: int = 1,
    cluster: str | None = None,
    out: str | Path | None = None,
    start: Start = (),
    on_generation: Watcher | None = None,
    **settings: object,
) -> Result:
    """Search until the first solver, or until `evaluations` are used.

    Args:
        task: A `Task`, or a name as the `run` command takes it, such as "maze-hard".
        method: A method's name, or a scorer of your own: a function from `Outcomes` to a fitness
            for each, a `Scorer` subclass or instance, or a `Method`. By default, the task's.
        seed: Repeats a search. By default a new one is drawn, and the result records it.
        evaluations: The budget. By default, the task's.
        config: A config file in neat-python's format, or "paper" for the published settings.
        encoding: Such as "hyperneat". By default, the task's first.
        keep_going: Whether to use the whole budget despite a solution.
        workers: How many processes share the evaluations. The result is the same.
        cluster: The address of a Dask scheduler, in place of `workers`.
        out: A new or empty folder to save the run in. Without it, nothing is written.
        start: Individuals to begin from, or their files, or `Elite`s or `Result`s. The first
            generation is these and their mutants.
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
    folder = None if out is None else new_folder(out, "").absolute()
    return run_many([Job(task, plan, folder)], workers, cluster, on_generation)[0]


def run_many(
    jobs: Sequence[Job],
    workers: int | None = 1,
    cluster: str | None = None,
    watch: Watcher | None = None,
    probe: Probe | None = None,
) -> list[Result]:
    """Finish each job, going on from its folder's checkpoint where it has one.

    Workers share the evaluations of a single job, and otherwise take a job each. With None for
    their number, every core gets one if the work proves long. Whatever is raised gets `results`,
    with what each job had found or None, and `result`, the first of those.
    """
    work = Work(jobs, watch, probe)
    try:
        work.finish(workers, cluster)
    except BaseException as error:
        results = [found and found() for found in work.found]
        vars(error).update(results=results, result=results[0])
        raise
    return [result for found in work.found if found and (result := found())]
