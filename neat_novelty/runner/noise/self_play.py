"""Finding, by trial, a task whose outcomes depend on the rest of their batch.

A search splits batches, skips elites and retries champions, so such a task would learn nothing. A
game whose luck no seed reaches cannot be tested, as no batch repeats. It is taken for a noisy task,
with a remark that says so.
"""

from collections.abc import Sequence
from itertools import cycle, islice

from neat_novelty.engine.outcomes import difference, task_line
from neat_novelty.errors import TaskError
from neat_novelty.result import Individual
from neat_novelty.runner.loop.evaluation import Evaluator
from neat_novelty.runner.noise.review import Review

# A win or a loss against one random opponent shows in about three batches of eight. The larger
# ones fill a table of up to twelve players.
_BATCHES = (4, 4, 4, 12) * 4
_REPEATS = 8  # of both batches, before a difference between them is not put down to luck
FULL_BUDGET = 3 * 2 * sum(_BATCHES)  # with less, the trial is cut to a third of it
_ADVICE = (
    "search needs each outcome to depend on its individual and its seed alone. For self-play, or "
    "any task that needs a whole generation, run the loop yourself with neat_novelty.Evolution."
)


def refuse_self_play(
    evaluator: Evaluator, review: Review, generation: Sequence[Individual]
) -> None:
    """Keep an individual's place and seed, and change only the others: to copies of itself."""
    following, allowance = cycle(generation), review.left // 3
    for turn, size in enumerate(_BATCHES):
        if review.spent + 2 * size > allowance:
            return
        others, seeds = list(islice(following, size)), [review.spend(2 * size)[0]] * size
        try:
            among_others = evaluator.evaluate(others, seeds, together=True)
        except TaskError as error:
            evaluator.evaluate(generation, seeds[:1] * len(generation), together=True)
            raise TaskError(f"{error}, when given part of a generation. {_ADVICE}") from error
        # Keep every second one. From a shared generator, though, a later place gets whatever
        # numbers the earlier ones left, so then keep only the first.
        start, step = (0, size) if evaluator.generators.count else (turn % 2, 2)
        copies = [others[start + place // step * step] for place in range(size)]
        among_copies = evaluator.evaluate(copies, seeds, together=True)
        own = slice(start, None, step)
        if not difference(among_others.take(own), among_copies.take(own)):
            continue
        for batch, outcomes in [(others, among_others), (copies, among_copies)] * _REPEATS:
            if review.left_for_newcomers <= size:
                break
            review.spend(size)
            if difference(outcomes, evaluator.evaluate(batch, seeds, together=True)):
                review.noisy |= review.may_be_noisy  # it was luck, of a kind that no seed reaches
                return
        raise TaskError(
            f"{task_line(evaluator.task)}an individual's outcome changed when only the others in "
            f"its batch did, even if only through turns at one random generator. {_ADVICE}"
        )
