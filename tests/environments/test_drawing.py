import io

import matplotlib
import numpy as np
import pytest
from matplotlib import pyplot
from matplotlib.figure import Figure

from gluerl import ParameterError
from gluerl.environments import EpisodicPuddleWorld, MountainCar, PuddleWorld, RandomWalk, ShipSteering

every_task = pytest.mark.parametrize("task", [PuddleWorld, EpisodicPuddleWorld, MountainCar, ShipSteering, RandomWalk])


@pytest.fixture
def axes():
    return Figure(figsize=(3, 3)).add_subplot()


def lines(axes, label):
    return [line.get_xydata() for line in axes.lines if line.get_label() == label]


@every_task
def test_the_world_is_drawn_on_new_axes_before_any_run(task):
    matplotlib.use("agg")
    axes = task().draw()
    axes.figure.savefig(io.BytesIO())
    pyplot.close(axes.figure)
    assert axes.has_data()
    assert lines(axes, "trajectory") == []


@pytest.mark.parametrize(
    ("task", "trajectory", "points"),
    [
        (PuddleWorld, [(0.2, 0.5), (0.3, 0.6)], [(0.2, 0.5), (0.3, 0.6)]),
        (EpisodicPuddleWorld, [(0.2, 0.5)], [(0.2, 0.5)]),
        (MountainCar, [(-np.pi / 6, 0), (0, 0.05)], [(-np.pi / 6, -1), (0, 1.5)]),
        (ShipSteering, np.array([(1, 2, 0, 0), (3, 4, 0, 0)]), [(1, 2), (3, 4)]),
        (RandomWalk, [9, 10, 9], [(9, 0), (10, 1), (9, 2)]),
    ],
)
def test_a_trajectory_is_drawn_on_the_given_axes(axes, task, trajectory, points):
    assert task().draw(axes, trajectory) is axes
    axes.figure.savefig(io.BytesIO())
    (path,) = lines(axes, "trajectory")
    assert path == pytest.approx(np.array(points))


def test_the_puddles_are_drawn_where_they_are(axes):
    patches = PuddleWorld().draw(axes).patches
    points = axes.transData.transform(
        [(0.01, 0.75), (0.45, 0.31), (0.45, 0.89), (0.97, 0.97), (0.3, 0.64), (0.53, 0.32)]
    )
    covered = [any(patch.contains_point(point, radius=0) for patch in patches) for point in points]
    assert covered == [True, True, True, True, False, False]


def test_the_ship_draws_its_own_field(axes):
    ShipSteering("large").draw(axes)
    assert lines(axes, "gate")[0].tolist() == [[350, 400], [450, 400]]
    assert axes.get_xlim() == axes.get_ylim() == (0, 1000)


@every_task
@pytest.mark.parametrize("trajectory", [np.zeros((5, 3)), [(1, 2), (3,)], "path", 3])
def test_a_malformed_trajectory_is_refused(axes, task, trajectory):
    with pytest.raises(ParameterError, match="trajectory must be a sequence of observations"):
        task().draw(axes, trajectory)
    assert not axes.has_data()
