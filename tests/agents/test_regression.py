import copy

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.interpolate import RBFInterpolator

from gluerl import Box, ParameterError
from gluerl.agents import KernelRegression, LocallyWeighted, Ridge
from gluerl.agents.features import Polynomial, RadialBasis, TileCoding

SQUARE = Box([-1, -1], [1, 1])
FIXED = {
    "linear": Ridge(),
    "ridge": Ridge(ridge=0.3),
    "cubic": Ridge(Polynomial(3)),
    "under-determined": Ridge(Polynomial(9), space=SQUARE),
    "barely ridged": Ridge(Polynomial(9), 1e-10, SQUARE),
    "radial": Ridge(RadialBasis(4), 1e-3, SQUARE),
    "tiles": Ridge(TileCoding(tilings=2, tiles=3), space=SQUARE),
    "local": LocallyWeighted([0.4, 0.6]),
    "box": LocallyWeighted(0.9, "box"),
    "nearest": LocallyWeighted(0.5, neighbours=8),
    "smoother": LocallyWeighted(0.3, degree=0),
    "kernel": KernelRegression(0.5, 0.01),
}
ADAPTIVE = {"local default": LocallyWeighted(), "kernel default": KernelRegression(), "grid": Ridge(RadialBasis(3))}
each_kind = pytest.mark.parametrize("kind", [Ridge, LocallyWeighted, KernelRegression])


def data(count=30, seed=0):
    rng = np.random.default_rng(seed)
    x = rng.uniform(-1, 1, (count, 2))
    return x, np.column_stack([np.sin(3 * x[:, 0]) * x[:, 1], x[:, 0] ** 2]) + rng.normal(0, 0.1, (count, 2))


def refitted_residuals(regressor, x, y):
    return [y[i] - regressor.fit(np.delete(x, i, 0), np.delete(y, i, 0)).predict(x[i]) for i in range(len(x))]


@pytest.mark.parametrize("name", FIXED)
def test_leave_one_out_equals_refitting(name):
    regressor, (x, y) = copy.deepcopy(FIXED[name]), data()
    expected = refitted_residuals(regressor, x, y)
    assert_allclose(regressor.fit(x, y).leave_one_out_residuals(), expected, rtol=1e-7, atol=1e-9)
    assert regressor.leave_one_out() == pytest.approx(np.mean(np.square(expected)))


@pytest.mark.parametrize("degree", [0, 1, 2, 8, 15, 200])
def test_leave_one_out_equals_refitting_at_the_lectures_degrees(degree):
    x = np.linspace(-1, 1, 20)
    y = np.sin(3 * x) + np.random.default_rng(0).normal(0, 0.2, 20)
    regressor = Ridge(Polynomial(degree), space=Box(-1, 1))
    expected = refitted_residuals(regressor, x, y)
    assert_allclose(regressor.fit(x, y).leave_one_out_residuals(), expected, rtol=1e-6)


@pytest.mark.parametrize("name", FIXED | ADAPTIVE)
def test_updates_give_the_fit_to_all_samples(name):
    (x, y), queries = data(400), data(5, seed=1)[0]
    gradual, at_once = (copy.deepcopy((FIXED | ADAPTIVE)[name]) for _ in range(2))
    for rows in np.split(np.arange(400), [30, 31, 32, 350, 399]):
        predictions = gradual.update(x[rows], y[rows]).predict(queries)
        assert_allclose(predictions, at_once.fit(x[: rows[-1] + 1], y[: rows[-1] + 1]).predict(queries), atol=1e-7)
    assert_allclose(gradual.leave_one_out_residuals(), at_once.leave_one_out_residuals(), atol=1e-7)


def test_ridge_solves_the_normal_equations():
    x, y = data()
    phi = np.column_stack([np.ones(30), x])
    assert_allclose(Ridge(ridge=2).fit(x, y).weights, np.linalg.solve(phi.T @ phi + 2 * np.eye(3), phi.T @ y))


def test_polynomial_regression_agrees_with_numpy():
    x, y = np.linspace(1990, 2020, 30), data()[1][:, 0]
    expected = np.polynomial.Polynomial.fit(x, y, 8)(x + 0.5)
    assert_allclose(Ridge(Polynomial(8)).fit(x, y).predict(x + 0.5), expected)


def test_an_open_fit_has_the_least_norm():
    fit = Ridge().fit([[1, 2]], [6])
    assert_allclose(fit.weights[:, 0], [1, 1, 2])
    assert fit.rank == 1


def test_a_constant_input_does_not_hide_a_clock():
    seconds = np.arange(50.0)
    x = np.column_stack([1.7e9 + seconds, np.ones(50)])
    fit = Ridge().fit(x, 3 * seconds)
    assert_allclose(fit.predict(x), 3 * seconds, atol=1e-4)
    assert fit.leave_one_out() < 1e-8


@pytest.mark.parametrize("regressor", [Ridge(), LocallyWeighted(), KernelRegression()], ids=type)
def test_units_do_not_matter_by_default(regressor):
    (x, y), units = data(), np.array([1e-9, 1e9])
    assert_allclose(regressor.fit(x * units, y).predict(x * units / 2), regressor.fit(x, y).predict(x / 2), atol=1e-9)


@pytest.mark.parametrize("name", ["local", "box", "nearest"])
def test_a_local_line_is_exact_on_linear_data(name):
    x, queries = data()[0], data(seed=1)[0]
    assert_allclose(copy.deepcopy(FIXED[name]).fit(x, 3 + x @ [2, -1]).predict(queries), 3 + queries @ [2, -1])


@pytest.mark.parametrize(("kernel", "weigh"), [("gaussian", lambda d: np.exp(-d * d / 2)), ("box", lambda d: d <= 1)])
@pytest.mark.parametrize("degree", [0, 1])
def test_a_local_fit_is_numpys_weighted_fit(kernel, weigh, degree):
    x, y = (each[:, 0] for each in data())
    expected = np.polyfit(x - 0.2, y, degree, w=np.sqrt(1.0 * weigh(abs(x - 0.2) / 0.4)))[-1]
    assert LocallyWeighted(0.4, kernel, degree).fit(x, y).predict(0.2) == pytest.approx(expected)


def test_neighbours_that_settle_no_slope_give_their_mean():
    assert LocallyWeighted(1, "box").fit([0.1, 0.1, 0.1, 5], [1, 2, 6, 9]).predict(0.7) == pytest.approx(3)
    assert LocallyWeighted(0.01).fit([0, 1], [3, 4]).predict(1000) == 4


def test_kernel_regression_agrees_with_scipy():
    x, y = data()
    peer = RBFInterpolator(x, y, smoothing=0.01, kernel="gaussian", epsilon=1 / (0.5 * 2**0.5), degree=-1)
    assert_allclose(KernelRegression(0.5, 0.01).fit(x, y).predict(x / 2), peer(x / 2))


def test_the_features_inner_product_as_a_kernel_is_ridge_regression():
    x, y = data()
    dual = KernelRegression(ridge=0.3, kernel=lambda a, b: 1 + a @ b.T)
    assert_allclose(dual.fit(x, y).predict(x / 2), Ridge(ridge=0.3).fit(x, y).predict(x / 2))


@each_kind
def test_answers_take_the_shape_of_the_question(kind):
    x, y = data()
    assert [np.shape(kind().fit(x[:, 0], y[:, 0]).predict(q)) for q in (0, [0], [[0], [1]], [])] == [
        (),
        (1,),
        (2,),
        (0,),
    ]
    assert [kind().fit(x, y).predict(q).shape for q in ([0, 0], [[0, 0]] * 3)] == [(2,), (3, 2)]


@each_kind
@pytest.mark.parametrize(
    ("inputs", "targets", "message"),
    [
        ([], [], "no samples"),
        ([1, 2], [1], "one row for each sample"),
        ([1, np.nan], [1, 2], r"inputs must be finite; got nan at \[1\]"),
        ([1, 2], [np.inf, 2], "targets must be finite"),
        ([1, 1e200], [1, 2], "Rescale"),
        (["a", "b"], [1, 2], "array of numbers"),
        ([[1, 2], [3]], [1, 2], "array of numbers"),
    ],
)
def test_bad_samples_are_refused_and_the_fit_stays(kind, inputs, targets, message):
    regressor = kind().fit([0, 1, 2], [1, 3, 4])
    before = regressor.predict(0.5)
    for method in regressor.fit, regressor.update:
        with pytest.raises(ParameterError, match=message):
            method(inputs, targets)
    assert (regressor.samples, regressor.predict(0.5)) == (3, before)


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: Ridge().predict(1), "no samples yet"),
        (lambda: Ridge().fit(*data()).predict([1, 2, 3]), "needs 2 number"),
        (lambda: Ridge().fit(*data()).update([1], [2]), "Earlier samples had 2"),
        (lambda: Ridge().fit([1], [2]).leave_one_out(), "at least two"),
        (lambda: Ridge(ridge=-1), "ridge must be"),
        (lambda: Ridge(3), "feature map"),
        (lambda: Ridge(Polynomial(100)).fit(*data()), "at most 4,096 features"),
        (lambda: LocallyWeighted(0), "above 0"),
        (lambda: LocallyWeighted([1, 2, 3]).fit(*data()), "width has 3 numbers"),
        (lambda: LocallyWeighted(1, "box").fit([0, 1], [0, 1]).predict([0.5, 7]), r"within the width of \[7.0\]"),
        (lambda: KernelRegression(1, ridge=0).fit([0, 1, 1], [0, 1, 2]), "singular with ridge=0"),
        (lambda: KernelRegression(kernel=lambda a, b: 1).fit(*data()), "must return the shape"),
        (lambda: KernelRegression().fit(*data(10_001)), "at most 10,000 samples"),
    ],
)
def test_mistakes_are_named(attempt, message):
    with pytest.raises(ParameterError, match=message):
        attempt()


def test_the_weights_follow_an_update():
    line = Ridge().fit([0], [1]).update([1], [3])
    assert line.rank == 2
    assert_allclose(line.update([2], [8]).weights[:, 0], np.polyfit([0, 1, 2], [1, 3, 8], 1)[::-1])
    kernel = KernelRegression(ridge=1, kernel=lambda a, b: a @ b.T).fit([[1, 0]], [4]).update([[0, 1]], [6])
    assert_allclose(kernel.weights[:, 0], [2, 3])
