"""Walking robots in MuJoCo: the novelty-search biped and the HyperNEAT quadruped."""

from neat_novelty.task import Task


def make(name: str) -> Task:
    if name == "quadruped":
        from neat_novelty.tasks.robots.quadruped import Quadruped

        return Quadruped()
    from neat_novelty.tasks.robots.biped import Biped

    return Biped()
