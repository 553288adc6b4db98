import numpy as np
import pytest

from gluerl import run
from gluerl.agents import LambdaReturn, NStepTD
from gluerl.environments import RandomWalk

RUNS = 400


@pytest.mark.parametrize(
    ("agent", "mean", "sd"),
    [
        (NStepTD(n=1, alpha=0.8), 0.3453, 0.020),
        (NStepTD(n=2, alpha=0.6), 0.2766, 0.042),
        (NStepTD(n=4, alpha=0.4), 0.2637, 0.049),
        (NStepTD(n=4, alpha=0.8), 0.3871, 0.045),
        (NStepTD(n=8, alpha=0.2), 0.2790, 0.045),
        (NStepTD(n=32, alpha=0.1), 0.3636, 0.054),
        (NStepTD(n=1, alpha=0.1, offline=True), 0.5060, 0.001),
        (NStepTD(n=3, alpha=0.1, offline=True), 0.4382, 0.011),
        (NStepTD(n=8, alpha=0.05, offline=True), 0.4252, 0.008),
        (NStepTD(n=16, alpha=0.03, offline=True), 0.4316, 0.012),
        (LambdaReturn(lambda_=0, alpha=0.1), 0.5060, 0.001),
        (LambdaReturn(lambda_=0.4, alpha=0.1), 0.4814, 0.002),
        (LambdaReturn(lambda_=0.9, alpha=0.05), 0.4240, 0.010),
        (LambdaReturn(lambda_=1, alpha=0.02), 0.5064, 0.068),
        (LambdaReturn(lambda_=0.4, alpha=0.6, updates="sequential"), 0.2857, 0.032),
        (LambdaReturn(lambda_=0.8, alpha=0.3, updates="sequential"), 0.2652, 0.044),
    ],
)
def test_the_nineteen_state_walk_matches_an_independent_implementation(agent, mean, sd):
    walk, truth = RandomWalk(19), np.linspace(-0.9, 0.9, 19)

    def rms(agent):
        return np.sqrt(np.mean((agent.weights[0] - truth) ** 2))

    runs = [run(agent, walk, episodes=10, seed=seed, callback=rms, every_episodes=1) for seed in range(RUNS)]
    assert np.mean([each.measurements for each in runs]) == pytest.approx(mean, abs=4 * sd / np.sqrt(RUNS) + 0.002)
