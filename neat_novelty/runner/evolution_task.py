"""The task that an `Evolution`'s description stands for, and how a folder stores it."""

from collections.abc import Sequence
from typing import Any, NoReturn

from neat_novelty.base.files import Data
from neat_novelty.errors import InputError
from neat_novelty.evolvers import ENCODINGS
from neat_novelty.networks.substrate import Substrate
from neat_novelty.task import NetworkShape, VectorShape
from neat_novelty.user_task import Task


class Described(Task):
    """What evolves in a user's own loop, with nothing to try it on."""

    name = "evolution"

    def evaluate_population(self, individuals: Sequence[Any], seeds: Sequence[int]) -> NoReturn:
        raise NotImplementedError("the user's own loop does this")

    def taking(self, encoding: str | None) -> "Described":
        if encoding in ENCODINGS and encoding not in self.encodings:  # such as the user's own
            self.encodings = (*self.encodings, encoding)
        if encoding == "bodies":  # which says all that there is to say
            vars(self)["shape"] = None
        elif not ((self.inputs and self.outputs) or self.parameters or self.primitives):
            raise InputError(
                "Evolution must be told what evolves, even with a config: inputs=3, outputs=2 for "
                "networks, parameters=N for vectors, or primitives=... for programs."
            )
        return self

    def to_data(self) -> Data:
        shape, needed = self.shape, ["primitives"] * bool(self.primitives)
        data = {"behavior": self.behavior, "has_goal": bool(self.has_goal)}
        if isinstance(shape, VectorShape):
            data["parameters"] = shape.ranges or shape.parameters
        elif isinstance(shape, NetworkShape):
            data["inputs"] = shape.names.inputs or shape.inputs
            data["outputs"] = shape.names.outputs or shape.outputs
            data |= {"ctrnn": shape.kind == "ctrnn", "recurrent": shape.kind == "recurrent"}
        substrate = self.substrate and self.substrate.to_data()
        return {
            "data": data,
            "substrate": substrate,
            "code": needed + ["distance"] * bool(self.distance),
        }

    @classmethod
    def from_data(cls, stored: Data, code: Data) -> "Described":
        for name in stored["code"]:
            if code[name] is None:
                raise InputError(
                    f"A folder never loads code. Give Evolution.load its {name}= again."
                )
        substrate = stored["substrate"] and Substrate.from_data(stored["substrate"])
        return cls(**stored["data"], **code, substrate=substrate)
