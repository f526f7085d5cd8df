"""Judging a generation by one trial each.

Unless the task says whether it is noisy, whatever would be reported is first repeated. If any
repeat gives another outcome, the task is noisy from then on. Luck that holds still for longer than
the repeats take, such as a seed from the clock's seconds, cannot be found.
"""

from dataclasses import replace

import numpy as np

from neat_novelty.engine.outcomes import difference
from neat_novelty.engine.record import Champion, better
from neat_novelty.evolvers.neat_based import NeatBased
from neat_novelty.method import Outcomes
from neat_novelty.runner.noise.confirming import ShareTest
from neat_novelty.runner.noise.review import Review

_FIRST_REPEATS = 4  # members of the first generation, besides its champion
_CHAMPIONS_REPEATS = 4  # one in each of the first generations that it lasts


def by_one_trial(review: Review) -> None:
    """A solver wins, and then a larger objective."""
    generation, old, doubted = review.generation, review.champion, review.may_be_noisy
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
        new = review.champion is not old
        first = generation.outcomes.take(np.array([place])) if new else None
        objectives = _repeat_champion(review, _repeats_due(review, review.champion, new), first)
        if new and review.champion.solved and (review.noisy or review.unconfirmed):
            review.rivals.refuted += 1
            review.champion = better(old, replace(review.champion, solved=False))
            objectives = [] if review.champion is old else objectives
        if review.noisy and review.champion:
            review.measure(review.champion, review.settings.champion_trials, objectives)
    if solver and review.champion and review.champion.solved and not review.known_noisy:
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
    if (count := min(_FIRST_REPEATS, len(ranked), review.left_for_newcomers)) > 0:
        places = np.array(ranked)[np.linspace(0, len(ranked) - 1, count).astype(int)]
        repeats = review.evaluate([generation.individuals[p] for p in places], review.spend(count))
        review.noisy = bool(difference(generation.outcomes.take(places), repeats))


def _repeats_due(review: Review, champion: Champion, new: bool) -> int:
    """A new solver must pass the same test as in a noisy task. Another champion has a few."""
    if champion.solved:
        needed = ShareTest(review.settings, review.rivals.refuted).flawless if new else 0
        review.unconfirmed = needed > review.left
        return min(needed, review.left)
    due = int(champion.repeats < _CHAMPIONS_REPEATS)
    run_ends = review.left_for_newcomers <= due
    return review.left if run_ends else due


def _repeat_champion(review: Review, count: int, first: Outcomes | None) -> list[float]:
    """Compare repeats with its `first` outcome. Of an old one, only the objective is known."""
    champion = review.champion
    if not (champion and count):
        return []
    repeats = review.evaluate([champion.individual] * count, review.spend(count))
    first = first or repeats.take(slice(1))._replace(objectives=np.array([champion.objective]))
    review.noisy |= bool(difference(first.take(np.zeros(count, int)), repeats))
    review.champion = replace(champion, repeats=champion.repeats + count)
    return repeats.objectives.tolist()
