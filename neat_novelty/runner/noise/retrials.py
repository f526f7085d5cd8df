"""Judging a generation of a noisy task, in which one trial proves nothing.

An individual may take four kinds of trial, each on seeds of its own:
  1. its generation's, which all share and which decides who breeds;
  2. confirmation, if it solved that one;
  3. a match against the champion, on seeds that every challenger shares;
  4. measurement, once it is the champion. These alone give the objective that is reported.
"""

import math

import numpy as np

from neat_novelty.engine.core import SEEDS
from neat_novelty.result import Individual
from neat_novelty.runner.noise.confirming import ShareTest, best_case, mean_verdict, next_batch
from neat_novelty.runner.noise.remeasuring import held_back
from neat_novelty.runner.noise.review import Review


def by_retrials(review: Review) -> None:
    """Test the generation's solvers in turn. If none passes, its best challenges the champion."""
    generation, rivals, settings = review.generation, review.rivals, review.settings
    if review.champion and not review.champion.measured:
        review.measure(review.champion, settings.champion_trials)
    champion, solvers = review.champion, generation.wins(generation.outcomes)
    solved = bool(champion and champion.solved)

    means: dict[int, float] = {}  # of the solvers that were not confirmed
    for place in () if solved else generation.ranked(solvers, but=rivals.failed):
        if 2 * review.spent > len(generation.keys) or not _affords(review, settings.confirm_trials):
            break
        confirmed, means[place] = _confirm(review, generation.individuals[place])
        if confirmed:
            rivals.match = []
            wanted = max(settings.champion_trials, settings.confirm_trials)
            review.measure(generation.champion(place, solved=True), wanted)
            rivals.beaten.append(generation.keys[place])
            return
        rivals.failed.append(generation.keys[place])

    places = generation.ranked(solvers if solved else True, but=rivals.beaten)
    if not places:
        return
    place = max(places, key=lambda place: means.get(place, -math.inf))
    challenger, match = generation.champion(place, solved), list[float]()
    if champion and champion.viable >= challenger.viable:
        needed = settings.champion_trials * (1 if rivals.match else 2)
        if not _affords(review, needed + settings.confirm_trials * solved):
            return
        rivals.match = rivals.match or _match(review, champion.individual, against=[])
        match = _match(review, challenger.individual, against=rivals.match)
        if not match or (solved and not _confirm(review, challenger.individual)[0]):
            rivals.beaten.append(generation.keys[place])
            return
    rivals.match = match
    review.measure(challenger, max(settings.champion_trials, settings.confirm_trials * solved))
    rivals.beaten.append(generation.keys[place])


def _affords(review: Review, trials: int) -> bool:
    """Whether that many leave enough to measure a new champion, and the repertoire."""
    each = review.settings.champion_trials
    return trials + each + held_back(review.engine, each) <= review.left


def _confirm(review: Review, candidate: Individual) -> tuple[bool, float]:
    """Whether it is a solution, and its mean objective for as long as it had a hope."""
    settings, mark = review.settings, getattr(review.engine.task, "passing_mean", None)
    test, wins, objectives = ShareTest(settings, review.rivals.refuted), list[bool](), list[float]()
    while True:
        if mark is None:
            passed, more = test.verdict(wins)
        else:
            passed, more = mean_verdict(objectives, mark, settings.confirm_trials)
        if not (more and _affords(review, more)):
            break
        trials = review.evaluate([candidate] * more, review.spend(more))
        wins += review.generation.wins(trials).tolist()
        objectives += review.averageable(trials.objectives)
        if mark is not None and not trials.viable.all():  # such as an episode that was cut short
            break
    review.rivals.refuted += not passed
    return passed, float(np.mean(objectives)) if objectives else -math.inf


def _match(review: Review, individual: Individual, against: list[float]) -> list[float]:
    """Its objectives on the match's seeds, or none if it cannot beat those that it is `against`."""
    total, last_seed = review.settings.champion_trials, review.engine.first_seed + SEEDS - 1
    own: list[float] = []
    while (done := len(own)) < total:
        count = min(next_batch(done), total - done) if against else total
        review.spend(count)
        seeds = range(last_seed - done, last_seed - done - count, -1)
        own += review.averageable(review.evaluate([individual] * count, seeds).objectives)
        if against and best_case(np.subtract(own, against[: len(own)]), total, errors=1) <= 0:
            return []
    return own
