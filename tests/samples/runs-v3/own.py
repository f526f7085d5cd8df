"""The tasks of the stored runs that are not built in."""

import numpy as np

from neat_novelty import Outcome, Task

SQUARE = {"x": (0, 1), "y": (0, 1)}


def aim(network):
    x, y = network.activate([1.0, 0.5])
    return Outcome((x, y), -abs(x - 0.3) - abs(y - 0.6))


def shaky(vector, rng):
    return Outcome(vector, -abs(vector[0] - 0.3) + rng.normal(0, 0.1))


class Windy(Task):
    parameters = 2

    def evaluate_population(self, vectors, seeds):
        places = np.array(vectors) + np.random.normal(0, 0.1, (len(vectors), 2))
        return [Outcome(place, -np.abs(place - 0.3).sum()) for place in places]


steady = Task(aim, inputs=2, outputs=2, behavior=SQUARE, has_goal=False)
noisy = Task(shaky, parameters=2, noisy=True, behavior=SQUARE)
batch = Windy()
