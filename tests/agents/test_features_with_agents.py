"""Every map with the linear agents. To save compilations, the maps are compiled together, in concatenations."""

import math

import numpy as np
import pytest

from gluerl import ParameterError, load, run, save
from gluerl.agents import (
    ActionSet,
    Bias,
    CoarseCoding,
    Concatenation,
    DiagonalStripes,
    Fourier,
    FunctionFeatures,
    Hashed,
    IrregularTiling,
    LogStripes,
    OneHot,
    Polynomial,
    RadialBasis,
    RecognizerModel,
    SarsaLambda,
    StateAggregation,
    TDLambda,
    TileCoding,
)
from gluerl.environments import PuddleWorld, RandomWalk
from gluerl.experiments import rms

OF_ANY_SPACE = [
    TileCoding(4, 4),
    TileCoding(tiles=4, offsets=[0, 0.3, 0.7]),
    StateAggregation(10),
    CoarseCoding(),
    RadialBasis(),
    RadialBasis(normalise=True),
    Polynomial(3),
    Fourier(),
    Fourier(damped=True),
    LogStripes(10, base=1.1),
    Hashed(TileCoding(4, 4), 256),
    Hashed(TileCoding(4, 4), 32, "first-sight"),
    Bias() + RadialBasis(4),
]
OF_THE_WALK = [
    *OF_ANY_SPACE,
    OneHot(),
    StateAggregation(labels=np.arange(19) // 2),
    IrregularTiling([1, 3, 5, 7, 9, 11, 14, 17]),
    DiagonalStripes([1], 2),
    FunctionFeatures(lambda s: (100, 20 * (s - 9))),
]
OF_THE_PLANE = [
    *OF_ANY_SPACE,
    Hashed(TileCoding(4, 2**17), 64),
    IrregularTiling([[0.3, 0.6], [0.5]]),
    DiagonalStripes([1, 1], 0.2),
    FunctionFeatures(lambda s: np.array([1, math.sin(s[0]), s[0] * s[1]])),
]


def name(features):
    return type(features).__name__


@pytest.mark.parametrize("features", OF_THE_WALK, ids=name)
def test_the_default_step_size_learns_the_walk(features):
    agent, walk, values = TDLambda(features, lambda_=0), RandomWalk(), []
    run(
        agent,
        walk,
        steps=12_000,
        compile=False,
        every_steps=range(8000, 12_001, 500),
        callback=lambda a: values.append(a.weights[0]),
    )
    learned = agent.encoder.matrix(range(19), compile=False) @ np.mean(values, axis=0)
    assert rms(learned - walk.true_values()) < rms(walk.true_values()) / 2


@pytest.mark.parametrize(
    ("make", "maps", "environment"),
    [
        (TDLambda, [OneHot(), TileCoding(4, 4), Polynomial(3), *OF_THE_WALK[-4:]], RandomWalk()),
        (SarsaLambda, OF_THE_PLANE[1::2], PuddleWorld()),
        (lambda features: RecognizerModel(ActionSet(range(4)), features), OF_THE_PLANE[::2], PuddleWorld()),
    ],
    ids=["TDLambda", "SarsaLambda", "RecognizerModel"],
)
def test_compilation_changes_no_bit(make, maps, environment):
    plain, fast = make(Concatenation(*maps)), make(Concatenation(*maps))
    run(plain, environment, steps=300, compile=False)
    result = run(fast, environment, steps=300)
    assert result.speed == "compiled", result.notes
    assert plain.weights.any()
    assert np.array_equal(plain.weights, fast.weights)


def test_a_large_matrix_is_compiled_and_the_same_in_every_form(caplog):
    points = np.random.default_rng(0).random((100_000, 2))
    features = (CoarseCoding(4) + Polynomial(2)).fitted(PuddleWorld().env_init(None).observations)
    dense = features.matrix(points)
    assert not caplog.records
    assert np.array_equal(dense[::500], features.matrix(points[::500], compile=False))
    assert np.array_equal(dense, features.matrix(points, sparse=True).toarray())


def test_replacing_traces_are_refused_for_graded_features():
    with pytest.raises(ParameterError, match="need binary features"):
        run(SarsaLambda(TileCoding() + RadialBasis(), traces="replacing"), PuddleWorld(), steps=1)


def test_a_saved_agent_keeps_its_maps_and_their_slots(tmp_path):
    agent = SarsaLambda(Concatenation(*OF_THE_PLANE[:-1]))
    run(agent, PuddleWorld(), steps=50, compile=False)
    save(agent, tmp_path / "agent")
    assert np.array_equal(load(tmp_path / "agent").action_values((0.2, 0.5)), agent.action_values((0.2, 0.5)))
