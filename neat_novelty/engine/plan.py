"""A plan holds all that decides a search, except for the code of its task and method."""

from dataclasses import dataclass, field

from neat_novelty.base.config import Config
from neat_novelty.base.files import Data


@dataclass(frozen=True)
class Plan:
    """A Plan is stored in run.json, under these field names."""

    task: str
    method: str
    encoding: str
    seed: int
    evaluations: int  # the budget
    keep_going: bool  # whether to use the whole budget, even after a solution
    config: Config  # every setting of the evolver and of the methods
    settings: Data  # the task's settings
    source: str | None  # the text of the task's data file
    inputs: int  # for a vector, its length
    outputs: int  # 0 for a program or a vector
    start: list[Data] = field(default_factory=list)  # the individuals to begin from
    probe: Data = field(default_factory=dict)  # the name and settings of a study's measurement
    evolution: Data | None = None  # an `Evolution`'s description of what evolves; None in a search
    ranges: list[list] = field(default_factory=list)  # each parameter's name, low and high
