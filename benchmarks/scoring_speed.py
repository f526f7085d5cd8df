"""Score 250 behaviours against large archives, beside pyribs' ProximityArchive (pip install ribs).

A generation is scoring and admission: our `score`, and their `add`. Their `compute_novelty` alone,
on an index that is already built, is shown too. We also search the rest of the population.
"""

import resource
import statistics
import time
from collections.abc import Callable

import numpy as np
from ribs.archives import ProximityArchive

from neat_novelty import Novelty

K = 15
POPULATION = 250


def milliseconds(function: Callable[[np.ndarray], object], batches: np.ndarray) -> float:
    """Return the mean time of a call on a batch, leaving out the first, which warms up."""
    times = []
    for batch in batches:
        started = time.process_time()
        function(batch)
        times.append(time.process_time() - started)
    return 1000 * statistics.mean(times[1:])


def make_pyribs_archive(points: np.ndarray, threshold: float) -> ProximityArchive:
    archive = ProximityArchive(
        solution_dim=1, measure_dim=points.shape[1], k_neighbors=K, novelty_threshold=threshold
    )
    archive.add(np.zeros((len(points), 1)), None, points)
    return archive


def measure(dimensions: int, size: int) -> None:
    """Print one row of the table, for an archive of `size` random behaviours."""
    rng = np.random.default_rng(0)
    points = rng.random((size, dimensions))
    batch_count = 31 if dimensions == 2 else 3
    batches = rng.random((batch_count, POPULATION, dimensions))
    # Both admit by the same threshold, which about one in fifty passes.
    novelty = make_pyribs_archive(points, threshold=0.0).compute_novelty(batches[0])
    threshold = float(np.quantile(novelty, 0.98))
    pyribs = make_pyribs_archive(points, threshold)
    scorer = Novelty(K, threshold=threshold)
    archive = {"points": points, "objectives": np.zeros(size), "added": size}
    scorer.restore(scorer.state() | {"archive": archive})

    query = milliseconds(pyribs.compute_novelty, batches)
    add = milliseconds(lambda batch: pyribs.add(np.zeros((POPULATION, 1)), None, batch), batches)
    score = milliseconds(scorer.score, batches)
    print(f"{dimensions:10}{size:9,}{score:10.2f}{add:12.2f}{query:17.2f}")


def main() -> None:
    print("milliseconds a generation")
    print(f"dimensions  archive{'ours':>10}{'pyribs add':>12}{'compute_novelty':>17}")
    for dimensions in 2, 30:
        for size in 1_000, 10_000, 100_000:
            measure(dimensions, size)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024  # Linux gives kilobytes
    print(f"peak memory of this whole process, pyribs included: {peak:.0f} MB")


if __name__ == "__main__":
    main()
