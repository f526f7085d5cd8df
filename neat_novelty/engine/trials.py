"""Who is the champion, and whether the task is solved. Fitness plays no part, and nor does luck.

In a noisy task an individual may take four kinds of trial, each on seeds of its own:
  1. its generation's, which all share and which decides who breeds;
  2. confirmation, if it solved that one;
  3. a match against the champion, on seeds that every challenger shares;
  4. measurement, once it is the champion. These alone give the objective that is reported.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from neat_novelty.base.settings import Settings, setting
from neat_novelty.method import Outcomes
from neat_novelty.result import Individual
from neat_novelty.task import BaseTask

Run = Callable[[Sequence[Individual], Sequence[int]], Outcomes]
_MOST_ROUNDS = 4  # of confirmation
SEEDS = 1 << 30  # a run's own, from its first


@dataclass(frozen=True)
class TrialSettings(Settings):
    section = "Trials"

    confirm_trials: int = setting(
        20, "the fresh trials that confirm a solution; 0 believes every trial", 0, 10_000
    )
    confirm_share: float = setting(0.9, "the share of them that it must solve", 0.01, 1)
    champion_trials: int = setting(
        20, "the trials that choose a champion, and as many that measure it", 1, 10_000
    )

    @property
    def most_spent(self) -> int:
        """On all that one generation may start, beyond a trial and a half for each individual."""
        return (2 * _MOST_ROUNDS + 1) * self.confirm_trials + 3 * self.champion_trials


@dataclass(frozen=True)
class Standing:
    """The champion so far, and what is remembered of its rivals."""

    champion: Individual | None = None
    seed: int = 0  # of a trial of the champion's
    objective: float = -math.inf
    solved: bool = False
    match: list[float] = field(
        default_factory=list
    )  # the champion's objectives in trials of kind 3
    failed: list[int] = field(default_factory=list)  # keys of those that were not confirmed
    beaten: list[int] = field(default_factory=list)  # and of those that have had their match
    refuted: int = 0  # how many candidates have failed confirmation in the whole run


@dataclass(frozen=True)
class Generation:
    """A generation's individuals, as far as the budget let them be evaluated."""

    keys: list[int]
    individuals: Mapping[int, Individual]
    outcomes: Outcomes
    new: np.ndarray
    seeds: Sequence[int]  # one for each newcomer

    def seed(self, place: int) -> int:
        return self.seeds[min(int(self.new[:place].sum()), len(self.seeds) - 1)]

    def ranked(self, passed_over: Sequence[int], solved_only: bool) -> list[int]:
        """Places, the highest objective first."""
        order = np.argsort(-self.outcomes.objectives, kind="stable").tolist()
        allowed = self.outcomes.solved | (not solved_only)
        return [p for p in order if allowed[p] and self.keys[p] not in passed_over]


def by_one_trial(
    standing: Standing, generation: Generation, solved: np.ndarray, counted: np.ndarray
) -> Standing:
    """Where a trial can be believed: a solver wins, and then a larger objective."""
    rivals = np.flatnonzero(solved & counted if (solved & counted).any() else counted)
    best = int(rivals[generation.outcomes.objectives[rivals].argmax()])
    wins, objective = bool(solved[best]), float(generation.outcomes.objectives[best])
    if (wins, objective) <= (standing.solved, standing.objective):
        return standing
    champion = generation.individuals[generation.keys[best]]
    return Standing(champion, generation.seed(best), objective, wins, failed=standing.failed)


def by_examination(
    standing: Standing, generation: Generation, examine: Callable, groups: list[list[int]]
) -> Standing:
    """One individual takes the task's test: the best of the species' champions that has not yet."""
    keys, ranked = generation.keys, generation.ranked((), solved_only=False)
    species = dict(zip(generation.individuals, groups))
    champions = set({species[keys[place]]: place for place in reversed(ranked)}.values())
    untested = [p for p in generation.ranked(standing.failed, solved_only=True) if p in champions]
    passed = np.zeros(len(keys), dtype=bool)
    tested = [key for key in standing.failed if key in generation.individuals]
    for place in untested[:1]:
        passed[place] = examine(generation.individuals[keys[place]])
        tested.append(keys[place])
    return by_one_trial(
        replace(standing, failed=tested), generation, passed, generation.new | passed
    )


class Retrials:
    """One generation's further trials of a noisy task. `spent` counts them, within `room`."""

    def __init__(
        self, task: BaseTask, settings: TrialSettings, run: Run, first_seed: int, room: int
    ) -> None:
        self.task, self.settings, self._run = task, settings, run
        self._first_seed, self._room, self.spent = first_seed, room, 0
        self._refuted = 0

    def review(self, standing: Standing, generation: Generation) -> Standing:
        self._refuted = standing.refuted
        return replace(self._reviewed(standing, generation), refuted=self._refuted)

    def _reviewed(self, standing: Standing, generation: Generation) -> Standing:
        keys, settings = generation.keys, self.settings
        failed = [key for key in standing.failed if key in generation.individuals]
        beaten = [key for key in standing.beaten if key in generation.individuals]
        standing = replace(standing, failed=failed, beaten=beaten)
        means: dict[int, float] = {}  # of those that were not confirmed
        for place in () if standing.solved else generation.ranked(failed, solved_only=True):
            if 2 * self.spent > len(keys) or not self._affords(settings.confirm_trials):
                break
            confirmed, means[place] = self._confirms(generation.individuals[keys[place]])
            if confirmed:
                return self._crowned(standing, generation, place, solved=True)
            failed.append(keys[place])
        rivals = generation.ranked(beaten, solved_only=standing.solved)
        if not rivals:
            return standing
        place = max(rivals, key=lambda place: means.get(place, -math.inf))
        if standing.champion is None:
            return self._crowned(standing, generation, place, solved=False)
        needed = settings.champion_trials * (1 if standing.match else 2)
        if not self._affords(needed + settings.confirm_trials * standing.solved):
            return standing
        if not standing.match:
            match = self._match(standing.champion, 0, settings.champion_trials)
            standing = replace(standing, match=match)
        beaten.append(keys[place])
        challenger = generation.individuals[keys[place]]
        match = self._challenge(challenger, standing.match)
        if match and (not standing.solved or self._confirms(challenger)[0]):
            return replace(self._crowned(standing, generation, place, standing.solved), match=match)
        return standing

    def _affords(self, trials: int) -> bool:
        """Whether that many leave enough to measure a new champion."""
        return self.spent + trials + self.settings.champion_trials <= self._room

    def _fresh(self, individual: Individual, count: int) -> Outcomes:
        first, self.spent = self._first_seed + self.spent, self.spent + count
        return self._run([individual] * count, range(first, first + count))

    def _match(self, individual: Individual, start: int, stop: int) -> list[float]:
        self.spent += stop - start
        last = self._first_seed // SEEDS * SEEDS + SEEDS - 1
        seeds = range(last - start, last - stop, -1)
        return self._run([individual] * len(seeds), seeds).objectives.tolist()

    def _confirms(self, candidate: Individual) -> tuple[bool, float]:
        """Whether it is a solution, and its mean objective for as long as it had a hope."""
        passed, objectives, misses = self._round(candidate)
        mark = getattr(self.task, "passing_mean", None)
        # Of many candidates below the bar, one passes by luck. So a near thing goes again, and the
        # more that have been refuted, the more rounds it takes.
        if mark is None:
            crowd = math.ceil(math.log(1 + self._refuted, 4) - 1e-9)
            further = min(max(crowd, int(misses > 0)), _MOST_ROUNDS - 1)
        else:
            further = int(_worst_case(objectives, 2) < mark)
        for _ in range(further):
            if passed := passed and self._affords(self.settings.confirm_trials):
                passed, more, _ = self._round(candidate)
                objectives += more
                passed = passed and (mark is None or _worst_case(objectives, 1) >= mark)
        self._refuted += not passed
        return passed, float(np.mean(objectives))

    def _round(self, candidate: Individual) -> tuple[bool, list[float], int]:
        """Whether it passed, its objectives, and how many of the trials it did not solve."""
        total, mark = self.settings.confirm_trials, getattr(self.task, "passing_mean", None)
        allowed, misses = total - math.ceil(self.settings.confirm_share * total - 1e-9), 0
        objectives: list[float] = []
        hopeless = False
        while len(objectives) < total and not hopeless:
            count = allowed - misses + 1 if mark is None else _next_batch(len(objectives))
            trials = self._fresh(candidate, min(count, total - len(objectives)))
            objectives += trials.objectives.tolist()
            if mark is None:
                misses += int((~trials.solved).sum())
                hopeless = misses > allowed
            else:
                hopeless = not trials.viable.all() or _best_case(objectives, total, 2) < mark
        return not hopeless, objectives, misses

    def _challenge(self, challenger: Individual, champions: list[float]) -> list[float]:
        """The challenger's objectives, if it wins the match."""
        own: list[float] = []
        while (done := len(own)) < len(champions):
            own += self._match(challenger, done, min(done + _next_batch(done), len(champions)))
            if _best_case(np.subtract(own, champions[: len(own)]), len(champions), 1) <= 0:
                return []
        return own

    def _crowned(self, old: Standing, generation: Generation, place: int, solved: bool) -> Standing:
        key, settings = generation.keys[place], self.settings
        champion = generation.individuals[key]
        wanted = max(settings.champion_trials, settings.confirm_trials * solved)
        count = min(wanted, self._room - self.spent)
        # There is no room only in a budget of one evaluation, where nothing was chosen.
        trials = self._fresh(champion, count) if count else generation.outcomes
        objective, beaten = float(trials.objectives.mean()), [*old.beaten, key]
        return Standing(champion, generation.seed(place), objective, solved, [], old.failed, beaten)


def _next_batch(done: int) -> int:
    return min(max(3, done // 2), 10)


def _best_case(values: Sequence[float] | np.ndarray, total: int, errors: float) -> float:
    """The mean that `total` such values might still reach: so many standard errors up."""
    count = len(values)
    spread = float(np.std(values, ddof=1)) if count > 1 else 0.0
    return float(np.mean(values)) + errors * spread * math.sqrt(1 / count - 1 / total)


def _worst_case(values: Sequence[float], errors: float) -> float:
    """Their mean, less so many standard errors."""
    return float(np.mean(values) - errors * np.std(values) / math.sqrt(max(1, len(values) - 1)))
