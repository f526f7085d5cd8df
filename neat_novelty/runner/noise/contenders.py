"""The contenders are a short list of individuals, of which the best is the champion.

1. Each generation's best individual joins the list.
2. Contenders get retrials within later generations. While every retrial agrees with a first
   trial, only the best so far stays listed. Once one differs, the task is noisy: the list grows to
   five, who are ranked by the mean of their retrials, and the worst makes way for each newcomer.
3. A contender that solves a trial is a solution only once it passes a sequential test. The
   generation's runners-up may take that test too, and one that passes joins the list.
4. In a noisy task, the ranking is provisional. `ending.py` picks the final champion by a play-off.

The ranking puts first those that meet any minimal criterion, then confirmed solutions, then those
with a mean of retrials, and then the higher objective.
Fitness, which decides who breeds, plays no part.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice

import numpy as np

from neat_novelty.base.files import Data
from neat_novelty.engine.core import Engine
from neat_novelty.engine.outcomes import all_equal, describe_difference
from neat_novelty.engine.record import Champion, Generation
from neat_novelty.errors import TaskError
from neat_novelty.method import Outcomes
from neat_novelty.result import Individual
from neat_novelty.runner.noise.retrials import FINALISTS, Evaluate, Retrials, TrialSettings
from neat_novelty.runner.noise.sequential import make_test

_SHORT_LIST_SIZE = 5
_FOUND_NOISY = (
    "A repeated trial gave another outcome, so the task is noisy. The champion's objective is a "
    "mean over fresh trials, and the history before that is provisional."
)


@dataclass(eq=False)
class Contender:
    """A Contender is a possible champion, with the totals of its retrials.

    Its first trial chose it, and so was probably lucky. Checkpoints store these field names.
    """

    champion: Champion  # what would be reported of it
    key: int | None = None  # in the population
    first_outcome: Outcomes | None = None  # to compare retrials with, unless an old run lacks it
    awaits_test: bool = False  # whether it has solved a trial, and has had no verdict
    retrials: int = 0
    total: float = 0.0  # of its retrials' objectives
    test_scores: list[float] = field(default_factory=list)  # of its trials in the sequential test

    @property
    def individual(self) -> Individual:
        return self.champion.individual

    def potential_rank(self) -> tuple:
        """Return the rank that the contender would have if it passed any test that it awaits."""
        if self.awaits_test:
            return replace(self.champion, solved=True).rank
        return self.champion.rank

    def state(self) -> Data:
        """Return every field by name, in a form that a checkpoint can hold."""
        return vars(self) | {"champion": self.champion.state()}


class Contenders:
    """Contenders keeps the short list.

    For each generation, the loop calls `due_for_retrial`, then `update`, and then `test_solvers`.
    """

    def __init__(self, engine: Engine, evaluate: Evaluate) -> None:
        self.engine = engine
        self.settings = TrialSettings.read(engine.plan.config)
        # A batch may hide self-play, so there even the promise of noisy=False is checked.
        deterministic = engine.task.noisy is False and not engine.task.takes_batches
        self.trusts_one_trial = deterministic or self.settings.confirm_trials == 0
        self.short_list: list[Contender] = []
        self._runners_up: list[Contender] = []
        self._find_runners_up: Callable[[], list[Contender]] | None = None  # put off until needed
        self._runners_up_may_solve = False  # if false, no runner-up awaits a test
        self.retrials = Retrials(engine, evaluate, self._rivals)
        self._lowest_objective = 0.0  # in the last whole generation
        self._failed_tests = 0  # how many candidates have failed the sequential test

    @property
    def noisy(self) -> bool:
        """Return whether contenders are ranked by the means of their retrials."""
        return self.engine.record.noisy and not self.trusts_one_trial

    @property
    def runners_up(self) -> list[Contender]:
        """Return the next best of the last whole generation, which are found only on demand."""
        if self._find_runners_up:
            self.runners_up = self._find_runners_up()
        return self._runners_up

    @runners_up.setter
    def runners_up(self, contenders: list[Contender]) -> None:
        self._runners_up = contenders
        self._find_runners_up = None
        self._runners_up_may_solve = any(contender.awaits_test for contender in contenders)

    def ranked(self) -> list[Contender]:
        """Return the short list with the best first. In a tie, the one listed earlier leads."""
        return sorted(self.short_list, key=lambda contender: contender.champion.rank, reverse=True)

    @property
    def champion(self) -> Champion | None:
        return self.ranked()[0].champion if self.short_list else None

    def _rivals(self) -> list[Individual]:
        """Return the individuals that fill up a small batch of retrials."""
        return [rival.individual for rival in self.runners_up]

    def due_for_retrial(self) -> list[Contender]:
        """Return the contenders that are to join the next generation's batch."""
        if self.trusts_one_trial or not self.short_list:
            return []
        if self.noisy:
            return self.short_list
        best = self.ranked()[0]
        return [best] if best.retrials < self.settings.champion_trials else []

    def update(self, generation: Generation, retrial_outcomes: Outcomes) -> None:
        """Take in the retrials that were due, and then list the generation's best individual."""
        # Add each retrial to its contender. The budget may have left some out.
        wins = self.engine.wins(retrial_outcomes)
        self.engine.record.count_retrials(len(wins))
        for index, contender in enumerate(self.due_for_retrial()[: len(wins)]):
            self._add_retrials(contender, retrial_outcomes.take(slice(index, index + 1)))
            # A win earns it one sequential test, unless the task must first `examine` its solvers.
            if wins[index] and not contender.test_scores and not generation.examined:
                contender.awaits_test = True

        # Drop the worst, to make room for one more.
        self.short_list.sort(key=Contender.potential_rank, reverse=True)
        staying = _SHORT_LIST_SIZE - 1 if self.noisy else 1
        del self.short_list[staying:]

        # List the generation's best. A noisy task evaluates elites again, so it may be listed.
        best = generation.best()
        if best is None:
            return
        listed_keys = {contender.key for contender in self.short_list}
        if not (self.noisy and generation.keys[best] in listed_keys):
            self.short_list.append(self._make_contender(generation, best))

        # Note the runners-up. A generation that was cut short is used only for want of another.
        if not self.trusts_one_trial and (generation.is_whole or not self.runners_up):
            listed_keys.add(generation.keys[best])
            self._find_runners_up = partial(self._best_unlisted, generation, listed_keys)
            self._runners_up_may_solve = bool(np.count_nonzero(generation.wins))
            objectives = generation.outcomes.objectives[generation.eligible]
            self._lowest_objective = objectives.item(objectives.argmin())  # quicker than min

    def _best_unlisted(self, generation: Generation, listed: set[int | None]) -> list[Contender]:
        """Return the generation's best few individuals whose keys are not `listed`."""
        unlisted = (index for index in generation.ranked() if generation.keys[index] not in listed)
        return [self._make_contender(generation, index) for index in islice(unlisted, FINALISTS)]

    def _make_contender(self, generation: Generation, index: int) -> Contender:
        champion = generation.as_champion(index)
        if self.trusts_one_trial:
            return Contender(champion)
        awaits_test = champion.solved
        if awaits_test:  # it is no solution until it has passed
            champion = replace(champion, solved=False)
        first_outcome = generation.outcomes.take([index])
        return Contender(champion, generation.keys[index], first_outcome, awaits_test)

    def retry(self, contender: Contender, trials: int, batch_size: int = 0) -> Outcomes:
        """Give a contender fresh trials, add them to its mean, and return their outcomes."""
        (outcomes,) = self.retrials.run([contender.individual], trials, batch_size)
        self._add_retrials(contender, outcomes)
        return outcomes

    def finite_objectives(self, outcomes: Outcomes) -> list[float]:
        """Return objectives to average, in which a failure counts as the generation's lowest."""
        objectives = outcomes.objectives.tolist()
        return [value if value > -math.inf else self._lowest_objective for value in objectives]

    def _add_retrials(self, contender: Contender, outcomes: Outcomes) -> None:
        """Add these outcomes to a contender's mean, and notice any noise."""
        if not self.noisy:
            if contender.first_outcome is None:
                contender.first_outcome = outcomes.take([0])
            self._check_for_noise(contender.first_outcome, outcomes)
        contender.retrials += len(outcomes.objectives)
        contender.total += sum(self.finite_objectives(outcomes))
        if self.noisy:
            contender.champion = contender.champion.with_mean(contender.total / contender.retrials)

    def _check_for_noise(self, first: Outcomes, retrials: Outcomes) -> None:
        """Mark the run as noisy if retrials differ, or raise TaskError if it says noisy=False."""
        if all_equal(first, retrials):  # the usual case, and far quicker
            return
        repeat_first_row = [0] * len(retrials.objectives)
        change = self.engine.difference(first.take(repeat_first_row), retrials)
        if self.engine.task.noisy is None:
            # These retrials had equal batches, so rounding excuses no difference among them.
            if change or describe_difference(retrials.take(repeat_first_row), retrials):
                self.engine.record.mark_noisy(_FOUND_NOISY)
        elif change:
            raise TaskError(
                f"the task says noisy=False, but on a second trial an individual's {change}. If "
                "luck or its rivals play a part, leave out noisy=False."
            )

    def next_candidate(self) -> Contender | None:
        """Return a solver whose test has begun, or one that would be champion if it passed.

        A runner-up has a turn too, unless retrials have taken half of the evaluations so far.
        """
        record = self.engine.record
        solvers = self.short_list
        # Without noise, no runner-up can beat a champion that has passed.
        if self._runners_up_may_solve and (self.noisy or not self.ranked()[0].champion.solved):
            solvers = self.short_list + self.runners_up
        for contender in solvers:
            if not contender.awaits_test:
                continue
            would_lead = contender.potential_rank() > self.ranked()[0].champion.rank
            has_turn = contender in self.short_list or 2 * record.retrials < record.used
            if contender.test_scores or (would_lead and has_turn):
                return contender
        return None

    def needs_small_batch_check(self) -> bool:
        """Return whether a batch task has yet to be given a batch as small as the play-off's.

        A task that cannot take one should fail now, and not at the end of the run.
        """
        unchecked = self.engine.record.retrials == 0 and self.engine.task.takes_batches
        return unchecked and bool(self.runners_up)

    def test_solvers(self) -> None:
        """Test each candidate as far as the budget allows, and record the champion."""
        if self.needs_small_batch_check() and self.retrials.budget_left >= FINALISTS:
            self.retry(self.short_list[0], trials=1)
        candidate = self.next_candidate()
        while candidate:
            test = make_test(self.settings, self.engine.task.passing_mean, self._failed_tests)
            passed, more_trials = test.verdict(candidate.test_scores)
            # Enough must be left afterwards to measure a noisy champion.
            final_trials = self.settings.champion_trials if self.noisy else 0
            if not more_trials:
                self._conclude_test(candidate, passed)
            elif self.retrials.cost(1, more_trials + final_trials) > self.retrials.budget_left:
                break
            else:
                outcomes = self.retry(candidate, more_trials)
                candidate.test_scores += test.scores(outcomes, self.engine.wins(outcomes))
            candidate = self.next_candidate()
        self.engine.record.set_champion(self.champion)

    def _conclude_test(self, candidate: Contender, passed: bool) -> None:
        """Record a candidate's verdict. A runner-up that passes joins the short list."""
        candidate.awaits_test = False
        candidate.champion = replace(candidate.champion, solved=passed)
        if not passed:
            self._failed_tests += 1
        elif candidate not in self.short_list:
            self.runners_up.remove(candidate)
            self.short_list.append(candidate)

    def state(self) -> Data:
        return {
            "short_list": [contender.state() for contender in self.short_list],
            "runners_up": [contender.state() for contender in self.runners_up],
            "lowest": self._lowest_objective,
            "refuted": self._failed_tests,
        }

    def restore(self, state: Data) -> None:
        self.short_list = [self._restore_contender(saved) for saved in state["short_list"]]
        self.runners_up = [self._restore_contender(saved) for saved in state["runners_up"]]
        self._lowest_objective = state["lowest"]
        self._failed_tests = state["refuted"]

    def _restore_contender(self, saved: Data) -> Contender:
        engine = self.engine
        contender = Contender(**saved)
        contender.champion = Champion.from_state(saved["champion"], engine.task, engine.plan)
        if contender.first_outcome:  # it was stored as a list of arrays
            contender.first_outcome = Outcomes(*contender.first_outcome)
        return contender
