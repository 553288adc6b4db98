"""What the plots draw, read back from their axes."""

import io
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib import pyplot, rc_context
from matplotlib.colors import rgb_to_hsv, to_rgb
from numpy.testing import assert_allclose, assert_array_equal

from gluerl import Box, Discrete, ParameterError, run
from gluerl.agents import RandomAgent, SarsaLambda
from gluerl.environments import MountainCar
from gluerl.experiments import (
    new_figure,
    plot_heat_map,
    plot_learning_curves,
    plot_policy,
    plot_sensitivity,
    plot_values,
    state_values,
)
from support.written_results import one_run, written

COMPASS = [(0, 1), (1, 0), (0, -1), (-1, 0)]
PLANE = Box([0, 0], [4, 2])


@pytest.fixture
def axes():
    return new_figure(7, 5).add_subplot()


def words(axes):
    """All the text that a reader sees."""
    file = io.BytesIO()
    with rc_context({"svg.fonttype": "none"}):
        axes.figure.savefig(file, format="svg")
    return " ".join(each.text or "" for each in ElementTree.fromstring(file.getvalue()).findall(".//{*}text"))


@pytest.fixture
def grid(tmp_path):
    """The score is 10 n + alpha + seed, but for one run that diverges and one that fails."""
    stops = {(2, 4.0, 0): "diverged", (2, 4.0, 1): "failed"}
    runs = [
        one_run(
            [10 * n + alpha + seed] * 3,
            parameters={"alpha": alpha, "n": n},
            seed=seed,
            status=stops.get((n, alpha, seed), "ok"),
        )
        for n in (1, 2)
        for alpha in (1.0, 2.0, 4.0)
        for seed in range(3)
    ]
    return written(tmp_path, runs, episodes=3)


def test_learning_curves_state_their_band_and_their_losses(grid, axes):
    assert plot_learning_curves(grid.where(alpha=4.0), level=0.9, axes=axes) is axes
    assert_array_equal([line.get_ydata() for line in axes.lines[:2]], [[15, 15, 15], [25, 25, np.nan]])
    reach = 2.920 / 3**0.5  # Student's t for 2 degrees of freedom.
    heights = axes.collections[0].get_paths()[0].vertices[:, 1]
    assert_allclose([heights.min(), heights.max()], [15 - reach, 15 + reach], rtol=1e-4)
    for expected in ("3 runs", "90% Student-t confidence interval", "n = 2 (1 diverged, 1 failed)", "ends at ×"):
        assert expected in words(axes)


def test_one_run_gets_no_band(axes):
    plot_learning_curves({"alone": [3, 1, 2], "ten": np.eye(10, 3)}, x=[10, 20, 30], axes=axes)
    assert len(axes.collections) == 1
    assert_array_equal(axes.lines[0].get_xydata(), [[10, 3], [20, 1], [30, 2]])
    assert "alone (1 run) ten (10 runs)" in words(axes)


def test_sensitivity_has_a_line_for_each_other_value(grid, axes):
    plot_sensitivity(grid, "alpha", first=2, axes=axes)
    assert_array_equal([line.get_ydata() for line in axes.lines], [[12, 13, 15], [22, 23, np.nan]])
    for expected in ("first 2 episodes", "×2", "n = 2 (1 diverged, 1 failed)", "Bars: 95% Student-t"):
        assert expected in words(axes)


def test_sensitivity_of_arrays_finds_a_logarithmic_axis_and_ignores_runaways(axes):
    plot_sensitivity({"a": [[1, 2, 3, 1e30]]}, "alpha", x=[0.001, 0.01, 0.1, 1], axes=axes)
    assert (axes.get_xscale(), len(axes.collections)) == ("log", 0)
    assert 3 < axes.get_ylim()[1] < 4
    assert "off the scale" in words(axes)


def test_an_agent_without_the_parameter_gets_a_level_line(tmp_path, axes):
    runs = [one_run([alpha], parameters={"alpha": alpha}) for alpha in (1.0, 2.0)]
    plot_sensitivity(written(tmp_path, [*runs, one_run([7], agent="B")], episodes=1), "alpha", axes=axes)
    assert_array_equal(axes.lines[1].get_xydata(), [[1, 7], [2, 7]])


def test_heat_maps_count_stopped_runs_in_their_cells(grid, axes):
    plot_heat_map(grid, "alpha", "n", stopped="omit", axes=axes)
    assert_array_equal(axes.collections[0].get_array(), [[12, 13, 15], [22, 23, 26]])
    assert "26.0 ×2" in words(axes)
    assert "1 diverged, 1 failed, left out" in words(axes)


def test_results_in_which_every_run_stopped_are_still_drawn(tmp_path):
    runs = [one_run([], status="failed", parameters={"a": a, "b": 1}, episodic=None) for a in (1, 2)]
    results = written(tmp_path, runs, steps=10)
    for plot, arguments in ((plot_learning_curves, ()), (plot_sensitivity, ("a",)), (plot_heat_map, ("a", "b"))):
        assert " failed" in words(plot(results, *arguments, axes=new_figure(7, 5).add_subplot()))


@pytest.mark.parametrize("label", [r"$\bad{$", "_hidden", "<b>&", r"a\$b"])
def test_labels_stay_text(label):
    plots = [
        lambda axes: plot_learning_curves({label: [1, 2]}, axes=axes),
        lambda axes: plot_sensitivity([[1]], "p", x=[label], axes=axes),
        lambda axes: plot_heat_map([[[1]]], label, "p", x=[1], y=[2], axes=axes),
        lambda axes: plot_values([[1]], quantity=label, axes=axes),
        lambda axes: plot_policy([[0]], actions=[label], axes=axes),
    ]
    for plot in plots:
        assert label in words(plot(new_figure(7, 5).add_subplot()))


def test_values_lie_where_their_states_do(axes):
    plot_values(lambda state: state[0] + 10 * state[1], PLANE, resolution=2, axes=axes)
    (image,) = axes.images
    assert_array_equal(image.get_array(), [[6, 8], [16, 18]])
    assert (image.origin, list(image.get_extent())) == ("lower", [0, 4, 0, 2])
    assert_array_equal(state_values(sum, Box(0, [4, 9, 9]), at=[None, 5, 5], resolution=2), [11, 13])
    assert_array_equal(state_values(float, Discrete(6), shape=(2, 3)), [[0, 1, 2], [3, 4, 5]])


def test_an_agent_is_asked_about_its_own_task():
    agent = SarsaLambda()
    run(agent, MountainCar(), steps=2000, compile=False)
    assert state_values(agent, resolution=3)[1, 1] == agent.action_values([-0.35, 0]).max() < 0
    axes = plot_values(agent, resolution=5, surface=True, names=("position", "velocity"))
    assert (axes.name, axes.get_ylabel()) == ("3d", "velocity")
    pyplot.close(axes.figure)


def test_policies_show_ties_as_ties(axes):
    plot_policy(lambda state: [state[0], 1, 0], PLANE, resolution=2, actions=["a", "b", "c"], axes=axes)
    assert_array_equal(axes.images[0].get_array(), [[3, 0], [3, 0]])
    assert "a b c tie" in words(axes)


def test_arrows_point_as_on_the_page(axes):
    plot_policy([[0, 1], [np.nan, 2]], arrows=COMPASS, axes=axes)
    arrows = axes.collections[-1]
    assert axes.yaxis_inverted()
    assert_array_equal(np.sign([arrows.U, arrows.V]).T, [(0, -1), (1, 0), (0, 1)])
    assert_array_equal(np.round([arrows.X, arrows.Y]).T, [(0, 0), (1, 0), (1, 1)])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda grid: plot_sensitivity(grid, "alfa"), "Did you mean 'alpha'"),
        (lambda grid: plot_heat_map(grid, "alpha", "agent"), r"where\(n="),
        (lambda grid: plot_learning_curves([1, 2], "episode_lengths"), "metric applies to the results"),
        (lambda grid: plot_learning_curves(dict.fromkeys(range(25), (1, 2))), "25 lines"),
        (lambda grid: plot_sensitivity([[1, 2]], "alpha"), r"x=\[...\]"),
        (lambda grid: plot_values(SarsaLambda()), "Run the agent first"),
        (lambda grid: plot_values(RandomAgent()), "has no value"),
        (lambda grid: plot_values(sum, Box(0, [1, 1, 1])), r"at=\[...\]"),
        (lambda grid: plot_values(sum, Box(0, np.inf)), "unbounded"),
        (lambda grid: plot_policy([[0, 4]], arrows=COMPASS), "each of the 5 actions"),
        (lambda grid: plot_policy(int, Discrete(5), shape=(2, 3)), "one cell a state"),
    ],
)
def test_bad_requests_are_refused_before_a_figure_is_opened(grid, call, message):
    before = pyplot.get_fignums()
    with pytest.raises(ParameterError, match=message):
        call(grid)
    assert pyplot.get_fignums() == before


@pytest.mark.parametrize(("agents", "alphas"), [(3, 3), (2, 6), (8, 1), (12, 2)])
def test_agents_differ_in_hue_and_their_settings_in_shade_and_dashes(tmp_path, axes, agents, alphas):
    runs = [
        one_run([1, 2], agent=f"{a:02}", parameters={"alpha": b / 10}) for a in range(agents) for b in range(alphas)
    ]
    plot_learning_curves(written(tmp_path, runs, episodes=2), axes=axes)
    colours = np.reshape([to_rgb(line.get_color()) for line in axes.lines], (agents, alphas, 3))
    dashes = np.reshape([line.get_linestyle() for line in axes.lines], (agents, alphas))
    hues = rgb_to_hsv(colours)[..., 0]
    assert_allclose(np.ptp(hues, axis=1), 0, atol=1e-9)
    assert (np.diff(colours.sum(axis=2)) < -0.1).all()
    assert (dashes[:, 1:] != dashes[:, :-1]).all()
    assert len({(tuple(colours[a, 0]), dashes[a, 0]) for a in range(agents)}) == agents
    if agents <= 3:
        assert np.diff(np.sort(hues[:, 0])).min() > 0.1
        assert (dashes == dashes[0]).all()


def test_the_result_of_one_run_is_told_what_to_pass(axes):
    result = run(RandomAgent(), MountainCar(), steps=5, compile=False)
    for data in result, [result, result], {"random": result}:
        with pytest.raises(ParameterError, match=r"pass result\.episode_returns"):
            plot_learning_curves(data, axes=axes)


@pytest.mark.parametrize("plot", [plot_learning_curves, plot_sensitivity, plot_heat_map, plot_values, plot_policy])
def test_matplotlibs_name_for_the_axes_is_told_ours(plot, axes):
    with pytest.raises(ParameterError, match=r"no parameter 'ax'\. Did you mean .*'axes'"):
        plot([[1.0]], ax=axes)


def test_a_legend_keeps_a_value_with_its_name_and_a_count_with_its_noun(axes):
    labels = ["Double Q (tiles), α = 0.0125", "Sarsa(λ), α = 0.1 (4 diverged)", "a", "b", "c"]
    plot_learning_curves({label: [1.0, 2.0] for label in labels}, axes=axes)
    shown = [text.get_text() for text in axes.get_legend().get_texts()]
    assert shown[:2] == ["Double Q (tiles),\nα = 0.0125", "Sarsa(λ), α = 0.1\n(4 diverged)"]
