"""Finding, by trial, a task whose outcomes depend on the rest of their batch.

A search splits batches, skips elites and retries champions, so such a task would learn nothing.
"""

from collections.abc import Sequence
from itertools import cycle, islice

from neat_novelty.engine.outcomes import difference, task_line
from neat_novelty.errors import TaskError
from neat_novelty.result import Individual
from neat_novelty.runner.evaluation import Evaluator
from neat_novelty.runner.review import Review

_BATCH = 4
_ROUNDS = 12  # a win or a loss against one random opponent shows in about three of eight
_REPEATS = 8  # of both batches, before a difference between them is not put down to luck
FULL_BUDGET = 3 * 2 * _BATCH * _ROUNDS  # with less, the trial is cut to a third of it
_ADVICE = (
    "search needs each outcome to depend on its individual and its seed alone. For self-play, or "
    "any task that needs a whole generation, run the loop yourself with neat_novelty.Evolution."
)


def refuse_self_play(
    evaluator: Evaluator, review: Review, generation: Sequence[Individual]
) -> None:
    """Keep an individual's place and seed, and change only the others: to copies of itself."""
    following = cycle(generation)
    for turn in range(_ROUNDS * min(review.left, FULL_BUDGET) // FULL_BUDGET):
        others, seeds = list(islice(following, _BATCH)), [review.spend(2 * _BATCH)[0]] * _BATCH
        try:
            among_others = evaluator.evaluate(others, seeds, together=True)
        except TaskError as error:
            evaluator.evaluate(generation, seeds[:1] * len(generation), together=True)
            raise TaskError(f"{error}, when given part of a generation. {_ADVICE}") from error
        # From a shared generator, a later place gets whatever numbers the earlier ones left.
        place = 0 if evaluator.generators.count else turn % _BATCH
        copies = [others[place]] * _BATCH
        among_copies = evaluator.evaluate(copies, seeds, together=True)
        own = slice(place, place + 1)
        if not difference(among_others.take(own), among_copies.take(own)):
            continue
        for batch, outcomes in [(others, among_others), (copies, among_copies)] * _REPEATS:
            if review.room <= _BATCH:
                break
            review.spend(_BATCH)
            if difference(outcomes, evaluator.evaluate(batch, seeds, together=True)):
                review.noisy |= review.doubts  # it was luck, of a kind that no seed reaches
                return
        raise TaskError(
            f"{task_line(evaluator.task)}an individual's outcome changed when only the others in "
            f"its batch did. {_ADVICE}"
        )
