"""The stand-in task that describes an `Evolution`'s individuals, and how a folder stores it."""

from collections.abc import Sequence
from typing import Any, NoReturn

from neat_novelty.base.files import Data
from neat_novelty.errors import InputError
from neat_novelty.evolvers import ENCODINGS
from neat_novelty.networks.substrate import Substrate
from neat_novelty.task import NetworkShape, VectorShape
from neat_novelty.user_task import Task


class EvolutionTask(Task):
    """An EvolutionTask says what evolves in a user's own loop, but cannot evaluate anything."""

    name = "evolution"

    def evaluate_population(self, individuals: Sequence[Any], seeds: Sequence[int]) -> NoReturn:
        raise NotImplementedError("the user's own loop does this")

    def accept_encoding(self, encoding: str | None) -> None:
        """Let the task take this encoding. Raises InputError if it is unclear what evolves."""
        if encoding in ENCODINGS and encoding not in self.encodings:  # allow any known encoding
            self.encodings = (*self.encodings, encoding)
        is_network = self.inputs and self.outputs
        if encoding == "bodies":  # bodies need no description
            vars(self)["shape"] = None  # `shape` is a cached property, and this fills its cache
        elif not (is_network or self.parameters or self.primitives):
            raise InputError(
                "Evolution must be told what evolves, even with a config: inputs=3, outputs=2 for "
                "networks, parameters=N for vectors, or primitives=... for programs."
            )

    def to_data(self) -> Data:
        """Return the task's arguments as data. For an argument that is code, give only its name."""
        shape = self.shape
        arguments = {"behavior": self.behavior, "has_goal": bool(self.has_goal)}
        if isinstance(shape, VectorShape):
            arguments["parameters"] = shape.ranges or shape.parameters
        elif isinstance(shape, NetworkShape):
            arguments["inputs"] = shape.names.inputs or shape.inputs
            arguments["outputs"] = shape.names.outputs or shape.outputs
            arguments["ctrnn"] = shape.kind == "ctrnn"
            arguments["recurrent"] = shape.kind == "recurrent"
        code_names = [name for name in ("primitives", "distance") if getattr(self, name)]
        substrate = self.substrate.to_data() if self.substrate else None
        return {"data": arguments, "substrate": substrate, "code": code_names}

    @classmethod
    def from_data(cls, stored: Data, code: Data) -> "EvolutionTask":
        """Rebuild a task from `to_data`, with the `code` arguments that the user gave again."""
        for name in stored["code"]:
            if code[name] is None:
                raise InputError(
                    f"A folder never loads code. Give Evolution.load its {name}= again."
                )
        substrate = Substrate.from_data(stored["substrate"]) if stored["substrate"] else None
        return cls(**stored["data"], **code, substrate=substrate)
