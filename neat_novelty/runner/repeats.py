"""Judging a generation by one trial each.

Unless the task says whether it is noisy, whatever would be reported is first repeated. If any
repeat gives another outcome, the task is noisy from then on.
"""

from dataclasses import replace

import numpy as np

from neat_novelty.engine.outcomes import difference
from neat_novelty.engine.record import Champion, better
from neat_novelty.evolvers.neat_based import NeatBased
from neat_novelty.runner.confirming import ShareTest
from neat_novelty.runner.review import Review

_FIRST_REPEATS = 4  # members of the first generation, besides its champion


def by_one_trial(review: Review) -> None:
    """A solver wins, and then a larger objective."""
    generation, old, doubted = review.generation, review.champion, review.doubts
    counted, solved = generation.tried.copy(), generation.wins(generation.outcomes)
    solver = None
    if hasattr(review.engine.task, "examine"):
        solved = _examined(review, solved)
        counted |= solved
    elif (solver := generation.first_solver()) and not review.engine.plan.keep_going:
        counted[np.flatnonzero(counted)[solver:]] = False  # the search ends at its first solver
    place = generation.best(counted, solved)

    if doubted and old is None:
        _repeat_some(review, but=place)
    if place is not None:
        review.champion = better(old, generation.champion(place, solved[place]))
    if doubted and review.champion:
        objectives = _repeat_champion(review, old, None if review.champion is old else place)
        if review.noisy:
            review.measure(review.champion, review.settings.champion_trials, objectives)
    if solver and review.champion and review.champion.solved and not review.retries:
        review.solver, review.generation = solver, replace(generation, tried=counted)


def _examined(review: Review, solved: np.ndarray) -> np.ndarray:
    """Who passes the task's own test. One takes it: the best untested leader of a species."""
    generation, engine, failed = review.generation, review.engine, review.rivals.failed
    species = engine.evolver.species() if isinstance(engine.evolver, NeatBased) else []
    species_of = dict(zip(engine.ask(), species))
    leaders = {species_of.get(generation.keys[p]): p for p in reversed(generation.ranked())}
    waiting = [p for p in generation.ranked(solved, but=failed) if p in leaders.values()]
    passed = np.zeros(len(solved), dtype=bool)
    for place in waiting[:1]:
        passed[place] = engine.task.examine(generation.individuals[place])  # type: ignore[attr-defined]
        failed.append(generation.keys[place])
    return passed


def _repeat_some(review: Review, but: int | None) -> None:
    """A few of the first generation, from the best to the worst, find most noise at once."""
    generation = review.generation
    ranked = [place for place in generation.ranked() if place != but]
    if (count := min(_FIRST_REPEATS, len(ranked), review.room)) > 0:
        places = np.array(ranked)[np.linspace(0, len(ranked) - 1, count).astype(int)]
        repeats = review.evaluate([generation.individuals[p] for p in places], review.spend(count))
        review.noisy = bool(difference(generation.outcomes.take(places), repeats))


def _repeat_champion(review: Review, old: Champion | None, place: int | None) -> list[float]:
    """Repeat a new champion once, a new solver until it passes, and the run's last one often.

    A new champion has a `place`. Returns the objectives of the repeats, if it is still champion.
    """
    champion, count = review.champion, int(place is not None)
    assert champion
    new_solver = champion.solved and place is not None
    if new_solver:
        count = ShareTest(review.settings, review.rivals.refuted).flawless
        review.unconfirmed = count > review.left
    if review.unconfirmed or (review.room <= count and not champion.solved):  # the run ends here
        count = review.left
    if count:
        repeats = review.evaluate([champion.individual] * count, review.spend(count))
        if place is None:  # of its own trial, only the objective is still known
            first = repeats.take(np.zeros(count, int))
            first.objectives[:] = champion.objective
        else:
            first = review.generation.outcomes.take(np.full(count, place))
        review.noisy |= bool(difference(first, repeats))
    if new_solver and (review.noisy or review.unconfirmed):
        review.rivals.refuted += 1
        review.champion = better(old, replace(champion, solved=False))
    stays = review.champion and review.champion.individual is champion.individual
    return review.objectives(repeats) if count and stays else []
