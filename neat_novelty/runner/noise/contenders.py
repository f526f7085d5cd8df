"""The contenders are a short list of individuals, of which the best is the champion.

1. Each generation's best individual joins the list.
2. Contenders get retrials within later generations. While every retrial agrees with a first
   trial, only the best so far stays listed. Once a retrial differs, the task is noisy. The list
   then grows to five, ranked by the mean of their retrials, and each newcomer replaces the worst.
3. A contender that solves a trial is a solution only once it passes a sequential test. The
   generation's runners-up may take that test too, and one that passes joins the list.
4. In a noisy task, the ranking is provisional. `ending.py` picks the final champion by a play-off.

Contenders are ranked by four things, in this order: meeting the method's minimal criterion, being
a confirmed solution, having a mean of retrials, and the objective.
Fitness, which decides who breeds, plays no part.
"""

import math
from dataclasses import dataclass, field, replace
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

    It was chosen for its first trial, so that trial was probably lucky and is left out of the
    totals. Checkpoints store these field names.
    """

    champion: Champion  # what the run would report if this contender won
    key: int | None = None  # its key in the population
    first_outcome: Outcomes | None = None  # to compare retrials with; an old checkpoint may lack it
    awaits_test: bool = False  # whether it has solved a trial, and has had no verdict
    retrials: int = 0
    total: float = 0.0  # the sum of its retrials' objectives
    test_scores: list[float] = field(default_factory=list)  # its scores in the sequential test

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
        # A task that takes batches may use self-play, so it gets retrials even if noisy=False.
        deterministic = engine.task.noisy is False and not engine.task.takes_batches
        self.trusts_one_trial = deterministic or self.settings.confirm_trials == 0
        self.short_list: list[Contender] = []
        # Picking runners-up is slow, and they are seldom needed. So `update` only keeps the
        # generation and the keys to skip, and `runners_up()` picks them when it is first called.
        self._runners_up: list[Contender] | None = []  # None means that they are not picked yet
        self._generation: Generation
        self._listed_keys: set[int | None]
        self.retrials = Retrials(engine, evaluate, self._rivals)
        self._lowest_objective = 0.0  # the lowest in the last whole generation
        self._failed_tests = 0  # how many candidates have failed the sequential test

    @property
    def noisy(self) -> bool:
        """Return whether contenders are ranked by the means of their retrials."""
        return self.engine.record.noisy and not self.trusts_one_trial

    def runners_up(self) -> list[Contender]:
        """Return the last whole generation's best few individuals that were not short-listed."""
        if self._runners_up is None:
            keys = self._generation.keys
            unlisted = (i for i in self._generation.ranked() if keys[i] not in self._listed_keys)
            best_few = islice(unlisted, FINALISTS)
            self._runners_up = [self._make_contender(self._generation, i) for i in best_few]
        return self._runners_up

    def _runner_up_may_await_test(self) -> bool:
        """Return False if no runner-up awaits a test. This saves picking them just to find out."""
        if self._runners_up is None:
            return bool(np.count_nonzero(self._generation.wins))
        return any(contender.awaits_test for contender in self._runners_up)

    def ranked(self) -> list[Contender]:
        """Return the short list with the best first. In a tie, the one listed earlier leads."""
        return sorted(self.short_list, key=lambda contender: contender.champion.rank, reverse=True)

    def best(self) -> Contender:
        return self.ranked()[0]

    @property
    def champion(self) -> Champion | None:
        return self.best().champion if self.short_list else None

    def _rivals(self) -> list[Individual]:
        """Return the individuals that fill up a small batch of retrials."""
        return [rival.individual for rival in self.runners_up()]

    def due_for_retrial(self) -> list[Contender]:
        """Return the contenders that are to join the next generation's batch."""
        if self.trusts_one_trial or not self.short_list:
            return []
        if self.noisy:
            return self.short_list
        best = self.best()
        return [best] if best.retrials < self.settings.champion_trials else []

    def update(self, generation: Generation, retrial_outcomes: Outcomes) -> None:
        """Take in the retrials that were due, and then list the generation's best individual."""
        # Add each retrial to its contender. The budget may have left some out.
        wins = self.engine.wins(retrial_outcomes)
        self.engine.record.count_retrials(len(wins))
        for index, contender in enumerate(self.due_for_retrial()[: len(wins)]):
            own_outcome = retrial_outcomes.take(slice(index, index + 1))
            self._add_retrials(contender, own_outcome)
            # A win earns the contender a sequential test, if it has not had one. But in a task
            # with `examine`, only passing that examination counts as a win.
            if wins[index] and not contender.test_scores and not generation.examined:
                contender.awaits_test = True

        # Drop the worst, to make room for one more.
        self.short_list.sort(key=Contender.potential_rank, reverse=True)
        staying = _SHORT_LIST_SIZE - 1 if self.noisy else 1
        del self.short_list[staying:]

        # List the generation's best. In a noisy task it may be an elite that is listed already.
        best_index = generation.best()
        if best_index is None:
            return
        best_key = generation.keys[best_index]
        listed_keys = {contender.key for contender in self.short_list}
        if not (self.noisy and best_key in listed_keys):
            self.short_list.append(self._make_contender(generation, best_index))

        # The runners-up will come from this generation. If the budget cut it short, use it only
        # when there are no runners-up from an earlier generation.
        if not self.trusts_one_trial and (generation.is_whole or not self.runners_up()):
            self._runners_up = None
            self._generation = generation
            self._listed_keys = listed_keys | {best_key}
            objectives = generation.outcomes.objectives[generation.eligible]
            self._lowest_objective = objectives.item(objectives.argmin())  # quicker than min

    def _make_contender(self, generation: Generation, index: int) -> Contender:
        champion = generation.as_champion(index)
        if self.trusts_one_trial:
            return Contender(champion)
        awaits_test = champion.solved
        if awaits_test:  # it does not count as a solution until it passes the test
            champion = replace(champion, solved=False)
        first_outcome = generation.outcomes.take([index])
        return Contender(champion, generation.keys[index], first_outcome, awaits_test)

    def retry(self, contender: Contender, trials: int, batch_size: int = 0) -> Outcomes:
        """Give a contender fresh trials, add them to its mean, and return their outcomes."""
        (outcomes,) = self.retrials.run([contender.individual], trials, batch_size)
        self._add_retrials(contender, outcomes)
        return outcomes

    def finite_objectives(self, outcomes: Outcomes) -> list[float]:
        """Return the objectives, with the last generation's lowest in place of each -inf."""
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
        if self.noisy:  # the check above may have just made this true
            contender.champion = contender.champion.with_mean(contender.total / contender.retrials)

    def _check_for_noise(self, first: Outcomes, retrials: Outcomes) -> None:
        """Mark the run as noisy if outcomes differ. Raise TaskError if the task has noisy=False."""
        if all_equal(first, retrials):  # the usual case, and far quicker
            return
        repeat_first_row = [0] * len(retrials.objectives)  # take([0, 0, 0]) gives row 0 three times
        change = self.engine.difference(first.take(repeat_first_row), retrials)
        if self.engine.task.noisy is None:
            # Also compare the retrials with each other. They ran in batches of the same size, so
            # this comparison makes no allowance for rounding between batches.
            if change or describe_difference(retrials.take(repeat_first_row), retrials):
                self.engine.record.mark_noisy(_FOUND_NOISY)
        elif change:
            raise TaskError(
                f"the task says noisy=False, but on a second trial an individual's {change}. If "
                "luck or its rivals play a part, leave out noisy=False."
            )

    def next_candidate(self) -> Contender | None:
        """Return the next solver to test, or None.

        That is a solver whose test has begun, or a solver that would be champion if it passed. A
        runner-up may begin a test only while retrials are under half of the evaluations so far.
        """
        record = self.engine.record
        solvers = self.short_list
        # Without noise, no runner-up can beat a champion that has passed.
        if self._runner_up_may_await_test() and (self.noisy or not self.best().champion.solved):
            solvers = self.short_list + self.runners_up()
        for contender in solvers:
            if not contender.awaits_test:
                continue
            would_lead = contender.potential_rank() > self.best().champion.rank
            may_begin = contender in self.short_list or record.retrials < record.used / 2
            if contender.test_scores or (would_lead and may_begin):
                return contender
        return None

    def needs_small_batch_check(self) -> bool:
        """Return whether the task takes batches, and has not yet been tried on a small batch.

        The final play-off uses small batches. If the task cannot handle them, it should fail now
        and not at the end of the run.
        """
        unchecked = self.engine.record.retrials == 0 and self.engine.task.takes_batches
        return unchecked and bool(self.runners_up())  # the runners-up fill the small batch

    def test_solvers(self) -> None:
        """Test each candidate as far as the budget allows, and record the champion."""
        if self.needs_small_batch_check() and self.retrials.budget_left >= FINALISTS:
            self.retry(self.short_list[0], trials=1)
        candidate = self.next_candidate()
        while candidate:
            test = make_test(self.settings, self.engine.task.passing_mean, self._failed_tests)
            passed, more_trials = test.verdict(candidate.test_scores)
            # The test must leave enough of the budget to measure a noisy champion afterwards.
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
            self.runners_up().remove(candidate)
            self.short_list.append(candidate)

    def state(self) -> Data:
        return {
            "short_list": [contender.state() for contender in self.short_list],
            "runners_up": [contender.state() for contender in self.runners_up()],
            "lowest": self._lowest_objective,
            "refuted": self._failed_tests,
        }

    def restore(self, state: Data) -> None:
        self.short_list = [self._restore_contender(saved) for saved in state["short_list"]]
        self._runners_up = [self._restore_contender(saved) for saved in state["runners_up"]]
        self._lowest_objective = state["lowest"]
        self._failed_tests = state["refuted"]

    def _restore_contender(self, saved: Data) -> Contender:
        engine = self.engine
        contender = Contender(**saved)
        contender.champion = Champion.from_state(saved["champion"], engine.task, engine.plan)
        if contender.first_outcome:  # it was stored as a list of arrays
            contender.first_outcome = Outcomes(*contender.first_outcome)
        return contender
