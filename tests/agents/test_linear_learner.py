import numpy as np
import pytest

from gluerl import Discrete, DivergedError, ParameterError, ProtocolError, TaskError
from gluerl.agents import Features, FeatureVector, LinearLearner, OneHot
from support import dense


class Declared(Features):
    def __init__(self, size, active, binary):
        self.size, self.active, self.binary = size, active, binary

    def setup(self, space):
        pass

    def encode(self, observation, x):
        pass


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("traces", ["accumulating", "replacing", "clearing"])
def test_any_sequence_of_operations_equals_the_dense_one(traces, seed):
    rng = np.random.default_rng(seed)
    features = Declared(12, 4, binary=traces != "accumulating")
    learner, x = LinearLearner(features, 3, traces), features.vector()
    theta, e = np.zeros((3, 12)), np.zeros((3, 12))
    for _ in range(1500):
        x.clear()
        for index in rng.choice(12, rng.integers(5), replace=False):
            x.add(index, 1.0 if features.binary else rng.normal())
        action, step = rng.integers(3), rng.normal()
        factor = rng.choice([0, 0.01, 0.5, 0.9, 1, 3.8], p=[0.02, 0.05, 0.3, 0.3, 0.13, 0.2])
        assert learner.value_and_mark(x, action) == pytest.approx(theta[action] @ x.dense(), rel=1e-8, abs=1e-6)
        dense.mark(e, x.dense(), action, traces)
        learner.update(step)
        learner.add(x, action, 0.5)
        learner.decay(factor)
        theta += step * e
        theta[action] += 0.5 * x.dense()
        e *= factor
        assert learner.value(x, action) == pytest.approx(theta[action] @ x.dense(), rel=1e-8, abs=1e-6)
    assert learner.weights == pytest.approx(theta, rel=1e-8, abs=1e-6)
    assert learner.traces == pytest.approx(e, rel=1e-8, abs=1e-9)


def tabular(states, actions=1):
    features = OneHot()
    features.setup(Discrete(states))
    return features, features.vector(), LinearLearner(features, actions)


def test_the_list_of_traces_does_not_grow_with_the_episode():
    features, x, learner = tabular(5000)
    for state in range(5000):
        features.encode(state, x)
        learner.mark(x)
        learner.decay(0.9)
    assert learner.traced_count <= np.log(1e-12 * 1e-4) / np.log(0.9) + 1


def test_setting_the_weights_keeps_the_trace():
    features, x, learner = tabular(2)
    features.encode(1, x)
    learner.mark(x)
    learner.update(3.0)
    learner.decay(0.5)
    learner.weights = [10, 20]
    learner.update(2.0)
    assert learner.weights.tolist() == [[10, 21]]


def test_what_would_corrupt_memory_or_weights_is_refused():
    _, x, learner = tabular(4, actions=2)
    for bad in [lambda: learner.mark(x, 2), lambda: learner.value(FeatureVector(5, 1)), lambda: x.add(4)]:
        with pytest.raises(ProtocolError):
            bad()
    with pytest.raises(DivergedError):
        learner.update(np.nan)
    with pytest.raises(ParameterError, match="binary"):
        LinearLearner(Declared(3, 3, binary=False), traces="replacing")
    with pytest.raises(TaskError, match="too large for memory"):
        LinearLearner(Declared(2**27, 1, binary=True), actions=16)
