"""The fastest peer, radiate, on a table of inputs and answers. `fastest.py` runs this.

It needs Python 3.12 or later and `pip install radiate==0.0.16`, and nothing of ours. It reads a
request as JSON on each line, and answers with the processor seconds and the summed squared error.
"""

import json
import sys
import time

import numpy as np
import radiate as rd


def fit(rows: list, wanted: list, seed: int, generations: int, goal: float) -> list[float]:
    """Search with radiate's own compiled loss, and a population of 150 in about five species."""
    inputs = np.column_stack([rows, np.ones(len(rows))])  # its nodes have no bias
    rd.random.seed(seed)
    engine = rd.Engine.graph(
        shape=(inputs.shape[1], 1),
        vertex=[rd.Op.add(), rd.Op.mul(), rd.Op.linear()],
        edge=rd.Op.weight(),
        output=rd.Op.sigmoid(),
    )
    engine = engine.size(150)
    engine = engine.regression(inputs, np.reshape(wanted, (-1, 1)), loss=rd.MSE)
    engine = engine.select(rd.Select.boltzmann(temp=4.0))
    engine = engine.diversity(rd.Dist.neat(1.0, 1.0, 3.0), target=5)
    crossover = rd.Cross.graph(0.4, 0.5)
    engine = engine.alter(crossover, rd.Mutate.op(0.07, 0.05), rd.Mutate.graph(0.1, 0.1, False))
    engine = engine.limit(rd.Limit.score(goal / len(rows)), rd.Limit.generations(generations))
    started = time.process_time()
    error = engine.run().score()[0] * len(rows)
    return [time.process_time() - started, error]


if __name__ == "__main__":
    for line in sys.stdin:
        print(json.dumps(fit(**json.loads(line))), flush=True)
