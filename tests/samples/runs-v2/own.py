"""The tasks of the stored runs that are not built in."""

import random

from neat_novelty import Outcome, Primitives, Substrate, Task


def aim(network, gain=1.0):
    x, y = network.activate([gain, 0.5])
    return Outcome((x, y), -abs(x - 0.3) - abs(y - 0.6))


def shaky(vector, rng):
    miss = abs(vector[0] - 0.3) + rng.normal(0, 0.01)
    return Outcome(vector, -miss, solved=miss < -1)


def drawing(network):
    (output,) = network.activate([random.random()])
    return Outcome(output, output)


def line(program):
    values = [program.run(x) for x in (0.0, 1.0, 2.0)]
    return Outcome(values, -sum(abs(value - 2.5 * x) for x, value in enumerate(values)))


sums = Primitives({"add": lambda a, b: a + b}, {}, inputs=["x"], constants=(-5, 5))
network = Task(aim, inputs=2, outputs=2)
vector = Task(shaky, parameters=2, noisy=True, behavior={"a": (-1, 1), "b": (-1, 1)})
chance = Task(drawing, inputs=1, outputs=1)
program = Task(line, primitives=sums)
painted = Task(aim, inputs=2, outputs=2, substrate=Substrate([-1, 1], [-1, 1]))
