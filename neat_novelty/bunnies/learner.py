"""Q-learning in a critter. `Learner.step` is the homework's list of steps, in its order.

target = r + DISCOUNT * max over a' of Q(s', a')
"""

from collections.abc import Sequence

from neat_novelty.bunnies.critter import Critter, Network


class Learner:
    """Each critter has a learner of its own, which takes it through every time step."""

    def __init__(self, critter: Critter) -> None:
        """Keep the critter, and make room for what one step must remember for the next."""
        self.critter = critter
        self.last_state: Sequence[float] | None = None  # None until the first step is over
        self.last_action = 0
        self.last_reinforcement = 0.0

    def step(self) -> None:
        """Live one time step: sense, choose an action, learn from the last step, and act."""
        critter = self.critter
        # 1. Sense.
        state = critter.sensory_state()
        # 2. Run the network: its outputs are this state's Q-values.
        q_values = critter.run_network(state)
        # 3. Choose an action.
        action = critter.memory.decide(q_values)
        # 4. Find the best Q-value.
        best = max(q_values)
        if self.last_state is not None:  # the first step has no last state to learn about
            # 5. Make a target for the last action alone. The present state is its "next state".
            target: list[float | None] = [Network.NO_TARGET] * len(q_values)
            target[self.last_action] = self.last_reinforcement + critter.parameters.DISCOUNT * best
            # 6. Run the network on the last state, and learn.
            critter.run_network(self.last_state, target)
        # Act, and remember all that the next step will learn from.
        self.last_state = state
        self.last_action = action
        self.last_reinforcement = critter.act(action)
