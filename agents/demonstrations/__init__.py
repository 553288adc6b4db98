"""Learning from a teacher: copying its actions, or finding a reward that explains them."""

from gluerl.agents.demonstrations.apprenticeship import apprenticeship
from gluerl.agents.demonstrations.cloning import behavioural_cloning
from gluerl.agents.demonstrations.expectations import feature_expectations
from gluerl.agents.demonstrations.inverse_rl import inverse_rl
from gluerl.agents.demonstrations.sampled_inverse_rl import sampled_inverse_rl
from gluerl.agents.demonstrations.solvers import Learning

__all__ = [
    "Learning",
    "apprenticeship",
    "behavioural_cloning",
    "feature_expectations",
    "inverse_rl",
    "sampled_inverse_rl",
]
