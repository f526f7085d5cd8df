"""How the method `blend` ranks a generation."""

import numpy as np

from neat_novelty.method import Outcomes
from neat_novelty.scoring.methods import Blend


def test_the_best_and_the_most_novel_lead_at_any_scale():
    behaviors = np.array([0, 1, 3, 6, 10, 15, 21, 28, 36, 99.0])[:, None]  # ever further apart
    everyone = np.ones(10, dtype=bool)

    def order(objectives):
        outcomes = Outcomes(behaviors, objectives, ~everyone, everyone)
        return np.argsort(-Blend(1).fitness(outcomes, everyone), kind="stable").tolist()

    assert order(-np.arange(10.0))[:3] == [0, 9, 1]
    assert order(-1e9 * 3.0 ** np.arange(10)) == order(-np.arange(10.0))
    assert order(np.zeros(10))[:3] == [9, 8, 7]  # on a plateau, novelty decides
    assert order(np.array([1.0] * 5 + [0] * 5))[:3] == [4, 9, 3]  # and among the equally good
