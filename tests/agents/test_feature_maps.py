"""Each map against its formula."""

import itertools
import math

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from gluerl import Box, Discrete, GlueError
from gluerl.agents import (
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
    StateAggregation,
    TileCoding,
)
from gluerl.agents.features.vector import FeatureVector

LINE, SQUARE, FIELD = Box(0, 1), Box([0, 0], 1), Box([-1, 10], [3, 20])
POINTS = np.random.default_rng(0).uniform(FIELD.low, FIELD.high, (200, 2))
UNIT = (POINTS - FIELD.low) / (FIELD.high - FIELD.low)


def phi(features, space=FIELD, observations=POINTS):
    return features.fitted(space).matrix(observations, compile=False)


def cells(features, space, observations):
    matrix = phi(features, space, observations)
    assert (matrix.sum(axis=1) == 1).all()
    return matrix.argmax(axis=1).tolist()


def test_aggregation_groups_neighbours_or_follows_labels():
    assert cells(StateAggregation(10), Discrete(1000), range(1000)) == [s // 100 for s in range(1000)]
    assert cells(StateAggregation(labels=["b", "a", "b", "c"]), Discrete(4), range(4)) == [1, 0, 1, 2]
    assert cells(StateAggregation((2, 3)), FIELD, POINTS) == (np.floor(UNIT * (2, 3)) @ (3, 1)).tolist()


@pytest.mark.parametrize("axes", [1, 2, 5])
@pytest.mark.parametrize("shape", ["circles", "ellipses", "each its own"])
def test_coarse_coding_finds_every_field_that_holds_the_point(axes, shape):
    rng = np.random.default_rng(0)
    centres, points = rng.random((80, axes)), rng.uniform(-0.3, 1.3, (150, axes))
    radius = axes * rng.uniform(0.05, 0.2, {"circles": (), "ellipses": axes, "each its own": (80, axes)}[shape])
    inside = np.linalg.norm((points[:, None] - centres) / radius, axis=2) <= 1
    assert inside.any()
    assert np.array_equal(phi(CoarseCoding(centres=centres, radius=radius), Box([0] * axes, 1), points), inside)


def test_a_field_includes_its_edge():
    assert phi(CoarseCoding(3, radius=2), Discrete(9), [2, 3]).tolist() == [[1, 1, 0], [0, 1, 0]]


@pytest.mark.parametrize("axes", [1, 2, 6])
def test_the_default_fields_leave_no_gaps(axes):
    assert phi(CoarseCoding(3), Box([0] * axes, 1), [[0.25] * axes]).any()


def test_radial_basis_functions_are_gaussians():
    centres = list(itertools.product((-1, 1, 3), (10, 20)))
    expected = np.exp(-cdist(POINTS, centres, "sqeuclidean") / (2 * 4**2))
    assert phi(RadialBasis((3, 2), sigma=4)) == pytest.approx(expected)
    normalised = RadialBasis(centres=centres, sigma=4, normalise=True)
    assert phi(normalised) == pytest.approx(expected / expected.sum(axis=1, keepdims=True))
    assert phi(normalised, FIELD, [(1e4, 1e4)]).tolist() == [[0, 0, 0, 0, 0, 1]]


@pytest.mark.parametrize("normalise", [False, True])
@pytest.mark.parametrize("shape", [(3,), (24, 3)], ids=["a width an axis", "a width a centre"])
def test_a_grid_of_gaussians_in_three_dimensions(shape, normalise):
    rng, centres = np.random.default_rng(0), list(itertools.product(*(np.linspace(0, 1, n) for n in (2, 4, 3))))
    points, sigma = rng.uniform(-0.5, 1.5, (20, 3)), rng.uniform(0.2, 0.6, shape)
    expected = np.exp(-np.square((points[:, None] - centres) / sigma).sum(axis=2) / 2)
    expected /= expected.sum(axis=1, keepdims=True) if normalise else 1
    features = RadialBasis((2, 4, 3), sigma, normalise=normalise)
    assert phi(features, Box([0] * 3, 1), points) == pytest.approx(expected, rel=1e-12, abs=0)


def test_polynomials_are_the_monomials_of_scaled_inputs():
    x, y = (2 * UNIT - 1).T
    expected = [x**0, x, y, x * x, x * y, y * y, x**3, x * x * y, x * y * y, y**3]
    assert phi(Polynomial(3)) == pytest.approx(np.transpose(expected))
    assert phi(Polynomial(4), Discrete(5), range(5)) == pytest.approx(np.vander(np.linspace(-1, 1, 5), increasing=True))
    products = phi(Polynomial(3, low=-1, high=1), Box([0] * 3, np.inf), [(2, 3, 5)])[0]
    assert sorted(products) == sorted(map(math.prod, itertools.combinations_with_replacement((1, 2, 3, 5), 3)))


def test_fourier_features_are_cosines():
    c = np.array(list(itertools.product(range(3), range(4))))
    expected = np.cos(np.pi * UNIT @ c.T)
    assert phi(Fourier((2, 3))) == pytest.approx(expected)
    assert phi(Fourier((2, 3), damped=True)) == pytest.approx(expected / np.sqrt([1, *np.hypot(*c[1:].T)]))


def test_high_frequencies_keep_their_digits():
    points, c = np.random.default_rng(0).random((5, 3)), np.array(list(itertools.product(range(1000), [0], range(2))))
    assert phi(Fourier((999, 0, 1)), Box([0] * 3, 1), points) == pytest.approx(np.cos(np.pi * points @ c.T), abs=2e-12)


def test_a_vector_times_weights_counts_a_repeated_index_twice():
    x = FeatureVector(4, 3)
    for index, value in (2, 0.5), (0, -1.0), (2, 2.0):
        x.add(index, value)
    assert x.dot(np.array([1.0, 10.0, 100.0, 1000.0])) == 249
    with pytest.raises(GlueError, match="3 weights for 4 features"):
        x.dot(np.ones(3))


def test_irregular_cells_count_the_cuts_at_or_below():
    assert cells(IrregularTiling([2, 3]), Discrete(5), range(5)) == [0, 0, 1, 2, 2]
    assert cells(IrregularTiling([[0.1], [0.5, 0.7]]), SQUARE, [(0, 0.5), (0.1, 0), (9, 9)]) == [1, 3, 5]
    assert cells(IrregularTiling([[], [0.5]]), SQUARE, [(0.9, 0.4), (0.1, 0.6)]) == [0, 1]


def test_log_stripes_double_in_width_and_ignore_other_axes():
    space, points = Box([-np.inf, 0], [np.inf, 15]), [(-y, y + 0.5) for y in range(15)]
    assert np.bincount(cells(LogStripes(4, axis=1), space, points)).tolist() == [1, 2, 4, 8]
    assert np.bincount(cells(LogStripes(4, base=0.5), Discrete(15), range(15))).tolist() == [8, 4, 2, 1]


def test_diagonal_stripes_follow_the_formula():
    along = POINTS @ (2, -1)  # From −22 to −4.
    assert cells(DiagonalStripes((2, -1), 3), FIELD, POINTS) == ((along + 22) // 3).tolist()
    assert cells(DiagonalStripes((2, -1), 3, offset=0), FIELD, POINTS) == (along // 3 + 8).tolist()
    assert cells(DiagonalStripes((2, -1), 3), FIELD, [(3, 10), (1e30, 0), (-1e30, 0)]) == [5, 5, 0]


def test_a_concatenation_is_its_parts_side_by_side():
    parts = [Bias(), TileCoding(2, 2), Polynomial(1), CoarseCoding(4), LogStripes(3)]
    assert np.array_equal(phi(sum(parts[1:], parts[0])), np.hstack([phi(part) for part in parts]))
    assert (Bias() + TileCoding()).fitted(FIELD).binary
    assert not (Bias() + Fourier()).fitted(FIELD).binary


def test_nested_maps_can_serve_two_tasks_at_once():
    shared = Hashed(TileCoding(2, 2), 64, "first-sight") + Polynomial(1)
    first = shared.fitted(FIELD)
    shared.fitted(LINE).matrix([0.1, 0.9])
    assert np.array_equal(first.matrix(POINTS), phi(shared))


def test_a_function_gives_its_own_numbers_even_if_some_states_are_beyond_it():
    features = FunctionFeatures(lambda s: (1, 6 / s))
    assert phi(features, Discrete(4), [1, 3]).tolist() == [[1, 6], [1, 2]]
    assert features.fitted(Discrete(4)).active == 1 + 36


def test_first_sight_has_no_collisions_until_it_is_full():
    hashed = Hashed(OneHot(), 3, "first-sight").fitted(Discrete(100))
    assert hashed.matrix([70, 5, 70, 9, 5]).argmax(axis=1).tolist() == [0, 1, 0, 2, 1]
    assert (hashed.used, hashed.collisions) == (3, 0)
    late = hashed.matrix([8, 8, 70]).argmax(axis=1)
    assert (late[0], late[2], hashed.used, hashed.collisions) == (late[1], 0, 3, 2)


def test_looking_without_recording_takes_no_slot():
    hashed = Hashed(OneHot(), 3, "first-sight").fitted(Discrete(100))
    hashed.matrix([70])
    hashed.recording = False
    assert hashed.matrix([1, 2, 3, 70]).argmax(axis=1).tolist() == [1, 1, 1, 0]
    assert hashed.used == 1


def test_the_fixed_hash_fills_slots_as_chance_would_in_any_order():
    states = np.arange(4096) * 2**20
    hashed = Hashed(StateAggregation(2**12), 4096).fitted(Discrete(2**32))
    slots = hashed.matrix(states, sparse=True).indices
    assert hashed.used == pytest.approx(4096 * (1 - 1 / math.e), abs=80)  # Four standard deviations.
    assert hashed.collisions == 4096 - hashed.used
    assert np.array_equal(hashed.fitted(Discrete(2**32)).matrix(states[::-1], sparse=True).indices, slots[::-1])


def test_colliding_tiles_count_twice():
    hashed = Hashed(TileCoding(2), 1).fitted(SQUARE)
    assert hashed.matrix([(0, 0)]).tolist() == hashed.matrix([(0, 0)], sparse=True).toarray().tolist() == [[2]]


def test_hashing_keeps_the_resolution_of_tiles_too_many_to_store():
    hashed = Hashed(TileCoding(8, 100), 100, "first-sight").fitted(Box([0] * 8, 1))
    here = np.full(8, 0.5001)
    matrix = hashed.matrix([here, here + np.eye(8)[0] * 0.005, here + np.eye(8)[7] * 0.01])
    assert hashed.inner.size > 2**56
    assert (matrix @ matrix[0]).tolist() == [8, 4, 0]


@pytest.mark.parametrize(
    ("make", "space", "message"),
    [
        (StateAggregation, LINE, "either a number of groups"),
        (lambda: StateAggregation(2.5), LINE, "groups must be a whole number"),
        (lambda: StateAggregation(labels=[0, 1]), Discrete(3), "labels for 2 states"),
        (lambda: StateAggregation(2), Box(0, np.inf), r"StateAggregation\(low="),
        (lambda: CoarseCoding(radius=0), LINE, "radius must be .* above 0"),
        (lambda: CoarseCoding(centres=[0.5]), LINE, "give radius too"),
        (lambda: CoarseCoding(centres=[0.5, 0.5], radius=1), SQUARE, "centres of 2 number"),
        (lambda: CoarseCoding(centres=[[0, 1], [0]], radius=1), SQUARE, "equally long rows"),
        (lambda: RadialBasis(sigma=[1, 2, 3]), SQUARE, "one for each of the 2 axes"),
        (lambda: RadialBasis(100), Box([0] * 20, 1), "smaller grid"),
        (lambda: Polynomial(50), Box([0] * 20, 1), "Lower the degree"),
        (Polynomial, Box(0, np.inf), "unbounded"),
        (Fourier, Box([0] * 40, 1), "Lower the order"),
        (lambda: Fourier(-1), LINE, "order must be"),
        (lambda: IrregularTiling([2, 1]), LINE, "must rise"),
        (lambda: IrregularTiling([1, 2]), SQUARE, "cuts for 1 axes"),
        (lambda: LogStripes(axis=2), SQUARE, "cannot cross axis 2"),
        (lambda: LogStripes(5000), LINE, "has no width"),
        (lambda: DiagonalStripes((0, 0), 1), SQUARE, "other than 0"),
        (lambda: DiagonalStripes((1, 1), 1e-300), SQUARE, "too many"),
        (lambda: Hashed(TileCoding(), slots="first"), LINE, "slots cannot be"),
        (lambda: Hashed(TileCoding(8, 1000)), Box([0] * 8, 1), "even if hashed"),
        (lambda: Concatenation([Bias(), Bias()]), LINE, "two or more"),
        (lambda: Bias() + (lambda s: s), LINE, "FunctionFeatures"),
        (lambda: FunctionFeatures(lambda s, a: s), LINE, r"function of \(observation\)"),
        (lambda: FunctionFeatures(lambda s: None), LINE, "flat sequence"),
        (lambda: FunctionFeatures(lambda s: s[3]), LINE, "fails throughout.*IndexError"),
        (lambda: FunctionFeatures(lambda s: [1] * (s + 1)), Discrete(3), "gave 2 numbers"),
        (lambda: FunctionFeatures(lambda s: [2], binary=True), LINE, "1 if it is binary"),
    ],
)
def test_what_does_not_suit_is_refused(make, space, message):
    with pytest.raises(GlueError, match=message):
        phi(make(), space, [1] if isinstance(space, Discrete) else [space.low])


@pytest.mark.parametrize(
    ("space", "observations", "message"),
    [
        (Discrete(3), [0, 3], "number 1 is 3"),
        (Discrete(3), [0.5], "a state of Discrete"),
        (SQUARE, [0.5, 0.5], "shape"),
        (SQUARE, [(0, np.nan)], "must be finite"),
        (SQUARE, [(0, 1), (0,)], "must be a sequence"),
    ],
)
def test_a_matrix_needs_observations_of_the_space(space, observations, message):
    with pytest.raises(GlueError, match=message):
        phi(Polynomial(), space, observations)


def test_a_matrix_needs_a_space_and_room():
    with pytest.raises(GlueError, match="fitted"):
        Polynomial().matrix([0])
    with pytest.raises(GlueError, match="sparse=True"):
        phi(OneHot(), Discrete(2**28), range(100))
    assert Polynomial().fitted(SQUARE).matrix([], sparse=True).shape == (0, 6)
