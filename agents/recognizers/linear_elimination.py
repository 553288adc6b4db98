"""A recognizer learned by action elimination with linear features.

Q comes from value iteration on each action's linear model, and its standard errors from doing that on parts of the log.
"""

import math
from typing import Any

import numpy as np

from gluerl import TaskError, TaskSpec, Transitions, compiled
from gluerl.agents.features import Features
from gluerl.agents.least_squares.samples import checked_samples
from gluerl.agents.policies.fixed import UniformDiscrete, count_actions
from gluerl.agents.recognizers.action_set import ActionSet
from gluerl.agents.recognizers.elimination import chance
from gluerl.agents.recognizers.hierarchical import HierarchicalAgent
from gluerl.agents.recognizers.option import Option
from gluerl.agents.recognizers.option_models import OptionModels
from gluerl.agents.recognizers.planning import Planner, plan_options
from gluerl.checked import accepts_tuples
from gluerl.parameters import real, suggesting, whole
from gluerl.spaces import Floats

RIDGE = 0.05
FEWEST_A_FOLD = 3  # Samples of a feature and an action. With fewer, the folds agree only by knowing nothing.


@compiled
class LinearSurvivors:
    """Recognizes a unless Q(s, a*) − Q(s, a) exceeds `margin` by `errors` standard errors, where a* is greedy.

    Where the data hardly hold a, it is kept. Nor can such an action be a*.

    Attributes:
        greedy: The plan from all the data. Its options are the actions, so its `option_values` are Q.
        folds: Each fold's weights [fold, action, feature].
    """

    def __init__(self, greedy: HierarchicalAgent, folds: Floats, errors: float, margin: float) -> None:
        self.greedy, self.folds, self.visits, self.errors, self.margin = greedy, folds, greedy.visits, errors, margin
        self.encoder, self.weights, self.x = greedy.encoder, greedy.weights.copy(), greedy.encoder.vector()
        self.allowed, self.gaps = greedy.task.allowed, np.zeros(len(folds))

    @property
    def accepts_tuples(self) -> bool:
        return accepts_tuples(self.encoder) and self.allowed is None

    def setup(self, task: TaskSpec) -> None:
        self.greedy.setup(task)

    def __call__(self, observation: Any, action: int) -> float:
        x, gaps = self.x, self.gaps
        self.encoder.encode(observation, x)
        if not self.visits.suffice(action, x):
            return 1.0
        own = x.dot(self.weights[action])
        best, top = int(action), own
        for other in range(len(self.weights)):
            value = x.dot(self.weights[other])
            if self.allowed is not None and not self.allowed(observation, other):
                continue
            if value > top and self.visits.suffice(other, x):
                best, top = other, value
        for fold in range(len(gaps)):
            gaps[fold] = x.dot(self.folds[fold, best]) - x.dot(self.folds[fold, action])
        error = gaps.std() / math.sqrt(len(gaps) - 1)
        gap = min(top - own, gaps.mean())  # The whole log's plan shuns rare states, and the folds' plans do not.
        return 0.0 if gap > self.margin + self.errors * error + 1e-9 * abs(top) else 1.0


@suggesting
def eliminate_actions_linear(
    transitions: Transitions,
    features: Features | None = None,
    *,
    task: TaskSpec | None = None,
    gamma: float | None = None,
    level: float = 0.99,
    margin: float = 0.0,
    folds: int = 8,
    compile: bool = True,
) -> LinearSurvivors:
    """Recognize all actions but those that look significantly worse than the best.

    Unlike `eliminate_actions` it guarantees nothing: the folds show sampling error, and not the features' bias.

    Args:
        features: Tabular for a Discrete task and tile coding for a Box, unless given.
        task: Gives the features their ranges, and the discount. Without it the data's ranges serve.
        gamma: The task's discount, unless given.
        level: The confidence of each state's comparisons, taken together.
        margin: How much worse than the best an action may be, and still be kept. It allows for the features' bias.
        folds: Into how many random parts the log is split. Each is solved on its own.
    """
    from scipy.special import stdtrit

    log, task, gamma = checked_samples(transitions, task, gamma)
    level, margin, folds = chance("level", level), real("margin", margin, 0), whole("folds", folds, 2, 1000)
    actions = count_actions("Action elimination", task)
    if (rarest := np.bincount(log.action, minlength=actions)).min() < folds:
        raise TaskError(
            f"The log takes action {rarest.argmin()} only {rarest.min()} time(s), and each of the {folds} folds "
            "needs every action. Record more steps."
        )
    single_steps = [Option(ActionSet([action]), beta=1.0) for action in range(actions)]
    learner = OptionModels(single_steps, features, gamma=gamma, ridge=RIDGE).fit(log, task, compile=compile)
    greedy = plan_options(learner, log, behaviour=UniformDiscrete(), fewest=FEWEST_A_FOLD * folds, tolerance=1e-4)
    # Given its state and action, a row's outcome is independent of the other rows, so any split will do.
    rows, parts = np.lexsort((np.random.default_rng(0).random(len(log)), log.action)), []
    for k in range(folds):  # One that does not settle disagrees with the rest, and so keeps actions in.
        part = log[np.sort(rows[k::folds])]
        parts.append(Planner(learner.fit(part, task, compile=compile), part, 1).sweep(1e-4, greedy.iterations)[0])
    errors = float(stdtrit(folds - 1, 1 - (1 - level) / max(actions - 1, 1)))
    return LinearSurvivors(greedy, np.array(parts), errors, margin)
