"""How fast the defaults search a user's own task, and how often they solve it.

python benchmarks/own_tasks.py [SECTION...] [--tasks NAME,FILE.py:NAME] [--released CLONE]

speed   A whole default search beside stock neat-python or DEAP, in Python and as a command.
long    The time an evaluation in a run ten times as long.
solved  Runs solved by each method, and by the code in another clone.
maze    The hard maze's time an evaluation, beside that clone's.
gym     The figures of gym.py.
arm     The figures of arm.py.

Times are processor times.
"""

import argparse
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from itertools import cycle
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import own_peers
import own_suite

from neat_novelty import search
from neat_novelty.tasks import load_task

HERE = Path(__file__).resolve().parent
# Run by each clone's own code. One from before random constants searches without them.
SEARCHES = """
import inspect, json, sys, time
from neat_novelty import Primitives, search
if "constants" not in inspect.signature(make := Primitives.__init__).parameters:
    Primitives.__init__ = lambda *given, constants=None, **named: make(*given, **named)
task, method, seeds, options = json.loads(sys.argv[1])
search(task, method, 0, 600)
started = time.process_time()
results = [search(task, method, seed, **options) for seed in seeds]
each = (time.process_time() - started) / sum(result.used for result in results)
print(json.dumps([sum(result.solved for result in results), each * 1e6]))
"""


def in_full(name: str) -> str:
    if name in own_suite.ALL:
        return f"{HERE / 'own_suite.py'}:{name}"
    return os.path.abspath(name) if ":" in name else name


def timed(work: Callable[[], Any]) -> tuple[Any, float]:
    """The work's result, and its microseconds."""
    started = time.process_time()
    return work(), (time.process_time() - started) * 1e6


def python(*arguments: object, clone: Path = HERE.parent) -> tuple[str, float]:
    """What a new process prints in an empty folder, and its microseconds."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    with tempfile.TemporaryDirectory() as folder:
        command, names = [sys.executable, *map(str, arguments)], {"PYTHONPATH": str(clone)}
        printed = subprocess.check_output(command, cwd=folder, env=os.environ | names, text=True)
    return printed, (sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before) * 1e6


def searches(clone: Path, name: str, method: str, seeds: range, **options: object) -> list:
    """How many were solved, and the microseconds an evaluation."""
    given = json.dumps([in_full(name), method, list(seeds), options])
    return json.loads(python("-c", SEARCHES, given, clone=clone)[0])


def own_code(task: Any, champion: Any) -> float:
    """The task's microseconds, with the champion's answers played back."""
    answers, ask = [], getattr(champion, "activate", None) or champion.run

    def recording(*inputs: object) -> object:
        answers.append(ask(*inputs))
        return answers[-1]

    reset = champion.reset
    task.evaluate(SimpleNamespace(activate=recording, run=recording, reset=reset), **task.settings)
    following = cycle(answers).__next__
    playback = SimpleNamespace(activate=lambda _: following(), run=lambda *_: following())
    playback.reset = lambda: None
    return timed(lambda: [task.evaluate(playback, **task.settings) for _ in range(500)])[1] / 500


def whole_search(task: Any, seed: int, times: int = 1, method: str | None = None) -> tuple:
    search(task, method, 0, 600)  # loads the libraries, which the command's figure includes
    budget = times * task.evaluations
    result, spent = timed(partial(search, task, method, seed, budget, keep_going=True))
    return result, spent / result.used


def row(name: str, *cells: object) -> None:
    texts = [f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in cells]
    print(f"{Path(name).name:18}", *(f"{text:>11}" for text in texts), flush=True)


def speed(args: argparse.Namespace) -> None:
    print("Microseconds an evaluation, and ours over the peer's. 'Our share' takes the task's own")
    print("code from both. A command's time includes starting, and ours its folder and pictures.")
    titles = "peer", "novelty", "objective", "task's own", "novelty", "objective", "our share"
    row("", *titles, "command")
    for name in args.tasks or own_suite.ALL:
        task, full = load_task(in_full(name)), in_full(name)
        made, spent = timed(partial(own_peers.peer, task, args.seed, task.evaluations))
        result, ours = whole_search(task, args.seed)
        plain = whole_search(task, args.seed, method="objective")[1]
        theirs, own = spent / made, own_code(task, result.champion)
        printed, spent = python(HERE / "own_peers.py", full, args.seed, task.evaluations)
        command = python("-m", "neat_novelty", "run", full, "--seed", args.seed, "--keep-going")[1]
        ratios = ours / theirs, plain / theirs, (ours - own) / (theirs - own)
        as_commands = command / task.evaluations / (spent / int(printed))
        row(name, *map(round, (theirs, ours, plain, own)), *ratios, as_commands)


def long(args: argparse.Namespace) -> None:
    print("Microseconds an evaluation, and the last generation's mean connections or nodes.")
    row("", "default", "ten times", "ratio", "size", "ten times")
    for name in args.tasks or own_suite.ALL:
        task = load_task(in_full(name))
        results, times = zip(*(whole_search(task, args.seed, times) for times in (1, 10)))
        last = [result.history[-1] for result in results]
        sizes = [round(one.get("connections", one.get("mean_nodes"))) for one in last]
        row(name, *map(round, times), times[1] / times[0], *sizes)


def solved(args: argparse.Namespace) -> None:
    seeds = range(args.seed, args.seed + args.runs)
    print(f"Solved, of seeds {seeds[0]} to {seeds[-1]}. The other clone's are in brackets.")
    row("", *args.methods)
    for name in args.tasks or [*own_suite.SOLVABLE, "maze-hard"]:
        cells = []
        for method in args.methods:
            cells.append(str(searches(HERE.parent, name, method, seeds)[0]))
            if args.released and method != "blend":
                cells[-1] += f" ({searches(args.released, name, method, seeds)[0]})"
        row(name, *cells)


def maze(args: argparse.Namespace) -> None:
    print("Microseconds an evaluation of the hard maze: the best of three turns of twenty seeds.")
    clones, seeds = (
        list(filter(None, [HERE.parent, args.released])),
        range(args.seed, args.seed + 20),
    )
    turns = [[searches(c, "maze-hard", "novelty", seeds)[1] for c in clones] for _ in range(3)]
    for name, times in zip(("this clone", "the other"), zip(*turns)):
        row(name, min(times))


def gym(args: argparse.Namespace) -> None:
    for what in "speed", "learning":
        print(python(HERE / "gym.py", what, "--seed", args.seed)[0], flush=True)


def arm(args: argparse.Namespace) -> None:
    print(python(HERE / "arm.py")[0], flush=True)


def run_sections(parser: argparse.ArgumentParser, *functions: Callable) -> None:
    """Read the command line, and run the sections that it names, or else all of them."""
    sections = {function.__name__: function for function in functions}
    parser.formatter_class = argparse.RawDescriptionHelpFormatter
    parser.add_argument("sections", nargs="*", default=list(sections))
    args = parser.parse_args()
    if not set(args.sections) <= set(sections):
        parser.error(f"the sections are {', '.join(sections)}")
    for name in args.sections:
        print(f"\n== {name}")
        sections[name](args)


def main() -> None:
    names = partial(str.split, sep=",")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tasks", type=names)
    parser.add_argument("--methods", type=names, default=["novelty", "objective", "blend"])
    parser.add_argument("--seed", type=int, default=1000)
    parser.add_argument("--runs", type=int, default=10)
    parser.add_argument("--released", type=lambda path: Path(path).resolve())
    run_sections(parser, speed, long, solved, maze, gym, arm)


if __name__ == "__main__":
    main()
