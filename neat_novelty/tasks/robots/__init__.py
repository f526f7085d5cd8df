"""Walking robots in MuJoCo: the novelty-search biped and the HyperNEAT quadruped."""

import os
from importlib import import_module

from neat_novelty.task import BaseTask

try:
    import_module("mujoco")
except (AttributeError, OSError, RuntimeError):
    # MUJOCO_GL names an OpenGL backend that this machine lacks. The physics works without OpenGL.
    os.environ["MUJOCO_GL"] = "disable"


def make(name: str) -> BaseTask:
    """Return the task "quadruped" or "biped", importing only the one that is asked for."""
    if name == "quadruped":
        from neat_novelty.tasks.robots.quadruped import Quadruped

        return Quadruped()
    from neat_novelty.tasks.robots.biped import Biped

    return Biped()
