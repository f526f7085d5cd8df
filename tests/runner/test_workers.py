"""What workers are sent, what they import, and a cluster whose parts fail."""

import json
import logging
import os
import signal
import subprocess
import sys
import time
from concurrent import futures
from contextlib import ExitStack, suppress
from pathlib import Path

import numpy as np
import pytest

from neat_novelty import InputError, Task, search
from neat_novelty.runner.workers import cluster
from neat_novelty.runner.workers import pool as workers

DECORATED = """
import dataclasses, enum, functools, threading, typing
import numpy as np
from neat_novelty import Outcome, Task
from beside import doubled

LOCK, Metres = threading.Lock(), typing.NewType("Metres", float)

class Side(enum.Enum):
    LEFT = 0.25

@functools.cache
def fibonacci(n):
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)

@dataclasses.dataclass(frozen=True)
class World:
    size: int

    @functools.cached_property
    def area(self):
        return self.size**2

    @functools.lru_cache(maxsize=4)
    def part(self, count):
        return self.area / count

@functools.singledispatch
def weight(thing):
    return 1

@weight.register(str)
def _(thing):
    return len(thing)

@np.vectorize
def clipped(x):
    return min(x, 0.9)

def evaluate(network):
    with LOCK:
        goal = Side.LEFT.value + doubled(fibonacci(60)) % 7 + World(3).part(2) + weight("abc")
    outputs = clipped(network.activate([1.0]))
    return Outcome(outputs, Metres(-abs(outputs[0] - goal)))

task = Task(evaluate, inputs=1, outputs=2)
"""
PLAIN = """
import os, signal
from pathlib import Path
from neat_novelty import Outcome, Task

def evaluate(network):
    if Path("always").exists():
        os.kill(os.getpid(), signal.SIGKILL)
    outputs = network.activate([1.0])
    return Outcome(outputs, outputs[0])

task = Task(evaluate, inputs=1, outputs=2)
"""
NAMES_ITSELF = """
import gymnasium
from neat_novelty.tasks.gym import GymTask

class Lamp(gymnasium.Env):
    observation_space = action_space = gymnasium.spaces.Discrete(2)

    def reset(self, *, seed=None, options=None):
        return 0, {}

    def step(self, action):
        return int(action), float(action), False, False, {}

gymnasium.register("Lamp-v0", entry_point=f"{__name__}:Lamp", max_episode_steps=5)
task = GymTask("Lamp-v0")
"""
SMALL = {"seed": 1, "evaluations": 60, "pop_size": 20}
posix = pytest.mark.skipif(os.name != "posix", reason="sends POSIX signals")


def assert_same(one, other):
    assert one.objective == other.objective and np.array_equal(one.behaviors, other.behaviors)


def test_cached_and_decorated_code_gives_the_result_of_one_worker():
    Path("beside.py").write_text("import functools\n@functools.cache\ndef doubled(x): return 2 * x")
    Path("decorated.py").write_text(DECORATED)
    assert_same(search("decorated.py", **SMALL, workers=2), search("decorated.py", **SMALL))


def test_an_object_that_cannot_be_sent_is_explained():
    words = (word for word in "abc")
    with pytest.raises(InputError, match=r"cannot be sent to a worker.*Put it in a file"):
        search(Task(lambda network: len(next(words)), 1, 1), "objective", workers=2)


def test_a_file_may_name_its_own_module():
    Path("named.py").write_text(NAMES_ITSELF)
    assert_same(search("named.py", **SMALL, workers=2), search("named.py", **SMALL))


def test_a_file_that_draws_other_data_on_each_worker_is_refused():
    Path("drawn.py").write_text(
        PLAIN.replace("outputs[0])", "outputs[0] * DATA)") + "DATA = os.urandom(4)[0] + os.getpid()"
    )
    with pytest.raises(InputError, match="a worker loads another task"):
        search("drawn.py", **SMALL, workers=2)


def test_the_installed_command_imports_nothing_from_the_working_folder(python, monkeypatch):
    Path("bin").mkdir()
    command = Path("bin/neat-novelty").absolute()  # as pip writes it
    command.write_text("from neat_novelty.cli import main\nif __name__ == '__main__': exit(main())")
    Path("theirs").mkdir()
    monkeypatch.chdir("theirs")
    for name in "signal", "socket", "multiprocessing", "threading", "numpy", "neat":
        Path(f"{name}.py").write_text("open('ran', 'w')")
    done = python(command, "run", "xor", "--evaluations", 20, "--workers", 2)
    assert (done.returncode, done.stderr) == (0, "") and not Path("ran").exists()
    assert "To see more: neat-novelty show" in done.stdout


def test_windows_gets_no_more_workers_than_it_can_wait_for(monkeypatch):
    monkeypatch.setattr(workers, "_spawn", futures.ThreadPoolExecutor)
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "win32")
        with workers.open_pool(64, None) as pool:
            assert pool.size == 61


@pytest.fixture
def dask():
    """dask("worker", ...) starts a part of a cluster, on this machine only."""
    Path("elsewhere").mkdir()
    Path("bare").mkdir()
    Path("bare/neat_novelty.py").write_text("import neat_novelty_is_not_installed")

    def stop(process):
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)

    with ExitStack() as stack:

        def start(*arguments, bare=False):
            local = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
            process = subprocess.Popen(
                [sys.executable, "-m", "dask", *arguments, *local],
                cwd="bare" if bare else "elsewhere",
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )
            stack.enter_context(process)
            stack.callback(stop, process)
            return process

        yield start


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def start_scheduler(dask):
    """One without our package, and its address."""
    file = Path("scheduler.json").absolute()
    process = dask("scheduler", "--port", "0", "--scheduler-file", str(file), bare=True)
    wait_for(lambda: file.exists() and file.read_text().endswith("}"))
    return process, json.loads(file.read_text())["address"]


@posix
def test_a_lost_scheduler_gives_one_line(dask):
    from distributed import Client

    scheduler, address = start_scheduler(dask)
    command = [sys.executable, "-m", "neat_novelty", "run", "xor", "--cluster", address]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as run:
        with Client(address, set_as_default=False) as client:
            wait_for(client.who_has)  # some work is waiting
        scheduler.kill()
        error = run.communicate(timeout=120)[1]
    assert run.returncode == 2 and error.count("\n") == 1 and "was lost" in error


@posix
@pytest.mark.parametrize(("status", "call"), [("connecting", "threads"), ("closed", "submit")])
def test_a_scheduler_lost_between_calls_is_named_and_dask_is_quiet(dask, monkeypatch, status, call):
    from distributed import batched

    monkeypatch.setattr(cluster, "PATIENCE", 6.0)
    scheduler, address = start_scheduler(dask)
    with pytest.raises(InputError, match="was lost"), cluster.open_cluster(address, int) as lost:
        for log in batched.logger, logging.getLogger("tornado.application"):
            assert not log.isEnabledFor(logging.ERROR)  # they speak if it dies in mid-message
        scheduler.kill()
        wait_for(lambda: lost.client.status == status)
        getattr(lost, call)()
    assert batched.logger.isEnabledFor(logging.ERROR)


@posix
def test_a_cluster_works_while_one_of_its_workers_can(dask):
    from distributed import Client

    Path("plain.py").write_text(PLAIN)
    _, address = start_scheduler(dask)
    worker = ("worker", address, "--nthreads", "1", "--no-nanny")
    with Client(address, set_as_default=False) as client:
        dask(*worker, bare=True)
        client.wait_for_workers(1, timeout=120)
        with pytest.raises(InputError, match=r"cannot load the task.*Install this release"):
            search("plain.py", **SMALL, cluster=address)

        dask(*worker)
        client.wait_for_workers(2, timeout=120)
    small = SMALL | {"evaluations": 20}
    assert_same(search("plain.py", **small, cluster=address), search("plain.py", **small))

    Path("elsewhere/always").touch()
    with pytest.raises(InputError, match="a worker process died"):
        search("plain.py", **small, cluster=address)


@posix
def test_a_cluster_scores_with_the_novelty_search_of_the_working_folder(dask, python, never_novel):
    Path("noveltySearch.py").write_text(never_novel)
    _, address = start_scheduler(dask)
    dask("worker", address, "--nthreads", "1", "--no-nanny")
    command = ("-m", "neat_novelty", "compare", "xor", "--methods", "novelty", "--json")
    short = ("--runs", 1, "--seed", 7, "--evaluations", 2000)
    here = json.loads(python(*command, *short).stdout)
    there = json.loads(python(*command, *short, "--cluster", address).stdout)
    assert there["objective"] == here["objective"] and not here["solved"]  # ours solves this seed
