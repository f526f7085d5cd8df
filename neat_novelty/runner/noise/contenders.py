"""The contenders are a short list of individuals, of which the best is the champion.

1. Each generation's best individual joins the list.
2. Contenders are tried again within later generations. While every retrial agrees with a first
   trial, only the best so far stays listed. Once one differs, the task is noisy: the list grows to
   five, who are ranked by the mean of their retrials, and the worst makes way for each newcomer.
3. One that solves a trial is a solution only once it passes a sequential test. The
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
from neat_novelty.engine.outcomes import all_equal, difference
from neat_novelty.engine.record import Champion, Generation
from neat_novelty.errors import TaskError
from neat_novelty.method import Outcomes
from neat_novelty.result import Individual
from neat_novelty.runner.noise.retrials import FINALISTS, Evaluate, Retrials
from neat_novelty.runner.noise.sequential import next_test
from neat_novelty.runner.noise.settings import TrialSettings

_SHORT_LIST = 5
_FOUND_NOISY = (
    "A repeated trial gave another outcome, so the task is noisy. The champion's objective is a "
    "mean over fresh trials, and the history before that is provisional."
)


@dataclass(eq=False)
class Contender:
    """Its first trial chose it, and so was probably lucky. Every later trial is a retrial."""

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

    def best_rank(self) -> tuple:
        """Return its rank as it would be if it passed any test that it awaits."""
        return replace(self.champion, solved=True).rank if self.awaits_test else self.champion.rank


class Contenders:
    """For each generation, the loop calls `due`, then `update`, and then `test_solvers`."""

    def __init__(self, engine: Engine, evaluate: Evaluate) -> None:
        self.engine = engine
        self.settings = TrialSettings.read(engine.plan.config)
        # A batch may hide self-play, so there even the promise of noisy=False is checked.
        promised = engine.task.noisy is False and not engine.task.takes_batches
        self.believes_one_trial = promised or self.settings.confirm_trials == 0
        self.short_list: list[Contender] = []
        self._runners_up: list[Contender] = []
        self._find_runners_up: Callable[[], list[Contender]] | None = None
        self._had_solvers = False  # if not, no runner-up awaits a test
        self.retrials = Retrials(engine, evaluate, self._rivals)
        self._lowest = 0.0  # objective of the last whole generation
        self._refuted = 0  # how many have failed the sequential test

    @property
    def noisy(self) -> bool:
        return self.engine.record.noisy and not self.believes_one_trial

    @property
    def runners_up(self) -> list[Contender]:
        """These are the next best of the last whole generation. Most are never asked for."""
        if self._find_runners_up:
            self.runners_up = self._find_runners_up()
        return self._runners_up

    @runners_up.setter
    def runners_up(self, contenders: list[Contender]) -> None:
        self._runners_up = contenders
        self._find_runners_up = None
        self._had_solvers = any(contender.awaits_test for contender in contenders)

    def ranked(self) -> list[Contender]:
        """Return the short list with the best first. In a tie, the one listed earlier leads."""
        return sorted(self.short_list, key=lambda one: one.champion.rank, reverse=True)

    @property
    def champion(self) -> Champion | None:
        return self.ranked()[0].champion if self.short_list else None

    def _rivals(self) -> list[Individual]:
        return [rival.individual for rival in self.runners_up]

    def due(self) -> list[Contender]:
        """Return those that are to be tried again, in the next generation's batch."""
        if self.believes_one_trial:
            return []
        if self.noisy:
            return self.short_list
        return [one for one in self.ranked()[:1] if one.retrials < self.settings.champion_trials]

    def update(self, generation: Generation, retried: Outcomes) -> None:
        """Take in the outcomes of those that were `due`, and then list the generation's best."""
        wins = self.engine.wins(retried)  # the budget may have left some out
        self.engine.record.count_retrials(len(wins))
        for index, contender in enumerate(self.due()[: len(wins)]):
            self.add_retrials(contender, retried.take(slice(index, index + 1)))
            # A retrial earns it the test too, unless the task must first `examine` its solvers.
            if wins[index] and not (contender.test_scores or generation.examined):
                contender.awaits_test = True
        self.short_list.sort(key=Contender.best_rank, reverse=True)
        staying = _SHORT_LIST - 1 if self.noisy else 1
        del self.short_list[staying:]

        best = generation.best()
        if best is None:
            return
        listed = {contender.key for contender in self.short_list}
        # In a noisy task elites are tried again, so the best may be a contender already.
        if not (self.noisy and generation.keys[best] in listed):
            self.short_list.append(self._contender(generation, best))
        is_whole = len(generation.keys) == len(self.engine.ask())  # the last may be cut short
        if not self.believes_one_trial and (is_whole or not self.runners_up):
            listed.add(generation.keys[best])
            self._find_runners_up = partial(self._next_best, generation, listed)
            self._had_solvers = bool(np.count_nonzero(generation.wins))
            objectives = generation.outcomes.objectives[generation.eligible]
            self._lowest = objectives.item(objectives.argmin())

    def _next_best(self, generation: Generation, listed: set[int | None]) -> list[Contender]:
        others = (index for index in generation.ranked() if generation.keys[index] not in listed)
        return [self._contender(generation, index) for index in islice(others, FINALISTS)]

    def _contender(self, generation: Generation, index: int) -> Contender:
        champion = generation.champion(index)
        if self.believes_one_trial:
            return Contender(champion)
        unconfirmed = replace(champion, solved=False) if champion.solved else champion
        first_outcome = generation.outcomes.take([index])
        return Contender(unconfirmed, generation.keys[index], first_outcome, champion.solved)

    def retry(self, contender: Contender, trials: int, batch_size: int = 0) -> Outcomes:
        """Give a contender so many fresh trials, add them to its mean, and return them."""
        (outcomes,) = self.retrials.run([contender.individual], trials, batch_size)
        self.add_retrials(contender, outcomes)
        return outcomes

    def objectives(self, outcomes: Outcomes) -> list[float]:
        """Return them fit for a mean, in which a failed trial counts as the generation's lowest."""
        objectives = outcomes.objectives.tolist()
        return [objective if objective > -math.inf else self._lowest for objective in objectives]

    def add_retrials(self, contender: Contender, outcomes: Outcomes) -> None:
        """Add these to a contender's mean, and notice any noise."""
        if not self.noisy:
            contender.first_outcome = contender.first_outcome or outcomes.take([0])
            self._look_for_noise(contender.first_outcome, outcomes)
        contender.retrials += len(outcomes.objectives)
        contender.total += sum(self.objectives(outcomes))
        if self.noisy:
            contender.champion = contender.champion.with_mean(contender.total / contender.retrials)

    def _look_for_noise(self, first: Outcomes, again: Outcomes) -> None:
        if all_equal(first, again):  # the usual case, and far quicker
            return
        copies = [0] * len(again.objectives)
        change = self.engine.difference(first.take(copies), again)
        if self.engine.task.noisy is None:
            # These retrials had equal batches, so rounding excuses no difference among them.
            if change or difference(again.take(copies), again):
                self.engine.record.mark_noisy(_FOUND_NOISY)
        elif change:
            raise TaskError(
                f"the task says noisy=False, but on a second trial an individual's {change}. If "
                "luck or its rivals play a part, leave out noisy=False."
            )

    def candidate(self) -> Contender | None:
        """Return a solver whose test has begun, or else one who would be champion if it passed.

        A runner-up has a turn too, unless retrials have taken half of the evaluations so far.
        """
        record = self.engine.record
        # In a steady task, no runner-up can beat a champion who has passed.
        may_lead = self._had_solvers and (self.noisy or not self.ranked()[0].champion.solved)
        for contender in self.short_list + (self.runners_up if may_lead else []):
            if contender.awaits_test:
                would_lead = contender.best_rank() > self.ranked()[0].champion.rank
                has_turn = contender in self.short_list or 2 * record.retrials < record.used
                if contender.test_scores or (would_lead and has_turn):
                    return contender
        return None

    def owes_small_batch(self) -> bool:
        """A task that cannot take the play-off's small batches should fail now, not at the end."""
        untried = not self.engine.record.retrials and self.engine.task.takes_batches
        return untried and bool(self.runners_up)

    def test_solvers(self) -> None:
        """Test each candidate, and crown the champion. What the budget does not cover waits."""
        if self.owes_small_batch() and self.retrials.left >= FINALISTS:
            self.retry(self.short_list[0], 1)
        while candidate := self.candidate():
            test = next_test(self.settings, self.engine.task.passing_mean, self._refuted)
            passed, more = test.verdict(candidate.test_scores)
            to_measure = self.settings.champion_trials if self.noisy else 0
            if not more:
                self._conclude_test(candidate, passed)
            elif self.retrials.cost(1, more + to_measure) <= self.retrials.left:
                outcomes = self.retry(candidate, more)
                candidate.test_scores += test.scores(outcomes, self.engine.wins(outcomes))
            else:
                break
        self.engine.record.crown(self.champion)

    def _conclude_test(self, candidate: Contender, passed: bool) -> None:
        candidate.awaits_test = False
        candidate.champion = replace(candidate.champion, solved=passed)
        if not passed:
            self._refuted += 1
        elif candidate not in self.short_list:
            self.runners_up.remove(candidate)
            self.short_list.append(candidate)

    def state(self) -> Data:
        return {
            "short_list": list(map(_saved, self.short_list)),
            "runners_up": list(map(_saved, self.runners_up)),
            "lowest": self._lowest,
            "refuted": self._refuted,
        }

    def restore(self, state: Data) -> None:
        self.short_list = list(map(self._restored, state["short_list"]))
        self.runners_up = list(map(self._restored, state["runners_up"]))
        self._lowest = state["lowest"]
        self._refuted = state["refuted"]

    def _restored(self, saved: Data) -> Contender:
        contender = Contender(**saved)
        contender.champion = self.engine.restored(saved["champion"])
        contender.first_outcome = contender.first_outcome and Outcomes(*contender.first_outcome)
        return contender


def _saved(contender: Contender) -> Data:
    return vars(contender) | {"champion": contender.champion.state()}
