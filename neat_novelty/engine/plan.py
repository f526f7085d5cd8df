"""A plan: all that decides a search, but for the code of its task and method."""

from dataclasses import dataclass, field

from neat_novelty.base.config import Config
from neat_novelty.base.files import Data


@dataclass(frozen=True)
class Plan:
    task: str
    method: str
    encoding: str
    seed: int
    evaluations: int
    keep_going: bool
    config: Config  # in full: the evolver's sections, and the methods'
    settings: Data  # the task's
    source: str | None  # the text of the task's data file
    inputs: int
    outputs: int  # 0, for a program or a vector; a vector's length is in `inputs`
    start: list[Data] = field(default_factory=list)  # the individuals to begin from
    probe: Data = field(default_factory=dict)  # the name and settings of a study's own measure
    evolution: Data | None = None  # in a user's own loop, what stands in for the task
    ranges: list[list] = field(default_factory=list)  # each parameter's name, low and high
