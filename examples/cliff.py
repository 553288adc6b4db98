"""A new environment. Try it with: gluerl check examples/cliff.py:Cliff"""

from gluerl import Discrete, Environment, Step, TaskSpec, compiled

MOVES = ((0, 1), (1, 0), (0, -1), (-1, 0))  # Up, right, down, left.


@compiled
class Cliff(Environment):
    """Walk from S to G without falling off the cliff (Sutton & Barto 2018, example 6.6).

        . . . . . . . . . . . .
        . . . . . . . . . . . .
        . . . . . . . . . . . .
        S x x x x x x x x x x G

    A step costs 1. A fall costs 100, and leads back to S.
    """

    def __init__(self, width=12, height=4):
        self.width = width
        self.height = height

    def env_init(self, rng):
        return TaskSpec(observations=Discrete(self.width * self.height), actions=Discrete(len(MOVES)))

    def env_start(self):
        self.x, self.y = 0, 0
        return self.cell()

    def env_step(self, action):
        dx, dy = MOVES[action]
        self.x = min(max(self.x + dx, 0), self.width - 1)
        self.y = min(max(self.y + dy, 0), self.height - 1)
        if self.y == 0 and 0 < self.x < self.width - 1:
            return Step(reward=-100.0, observation=self.env_start(), terminal=False)
        return Step(reward=-1.0, observation=self.cell(), terminal=self.y == 0 and self.x == self.width - 1)

    def cell(self):
        return self.y * self.width + self.x
