import numpy as np
import pytest
from matplotlib.figure import Figure

from gluerl import ParameterError, check_environment, run
from gluerl.agents import RandomAgent
from gluerl.environments import Gridworld

UP, RIGHT, DOWN, LEFT = range(4)
MAZE = ".#.G\nS..X\n. = -0.5\nX = -10 end\nG = 3\n"


def walk(world, *actions):
    world.env_init(np.random.default_rng(0))
    world.env_start()
    return [(world.cell(step.observation), step.reward, step.terminal) for step in map(world.env_step, actions)]


def test_the_default_map_has_its_goal_five_steps_to_the_right():
    world = Gridworld()
    assert (world.width, world.height) == (10, 8)
    assert walk(world, *[RIGHT] * 5)[-2:] == [((5, 3), 0, False), ((6, 3), 1, True)]


def test_walls_and_borders_block_and_cells_pay_on_entry():
    steps = walk(Gridworld(MAZE), LEFT, DOWN, RIGHT, UP, RIGHT, UP, RIGHT)
    assert [cell for cell, *_ in steps] == [(0, 0), (0, 0), (1, 0), (1, 0), (2, 0), (2, 1), (3, 1)]
    assert [step[1:] for step in steps] == [(-0.5, False)] * 6 + [(3, True)]
    assert walk(Gridworld(MAZE, start=2), RIGHT) == [((3, 0), -10, True)]


def test_a_continuing_world_pays_for_the_cell_being_left():
    assert walk(Gridworld("SG", continuing=True), RIGHT, LEFT) == [((1, 0), 0, False), ((0, 0), 1, False)]


def test_the_inverse_rl_grid_has_its_known_optimal_values():
    world = Gridworld("....G\n" + ".....\n" * 3 + "S....", slip=0.3, continuing=True)
    model, v = world.model(), np.zeros(25)
    for _ in range(200):
        v = (model.rewards + model.discount * (model.transitions @ v).reshape(25, 4)).max(axis=1)
    assert [v[world.state_at(i, i)] for i in (0, 2, 4)] == pytest.approx([2.74426, 4.63781, 8.35789], abs=1e-5)


def test_steps_are_drawn_as_the_model_says_compiled_or_not():
    world = Gridworld("S#S\n..G", slip=0.4, cutoff=7)
    fast, plain = (run(RandomAgent(), world, steps=40_000, transitions=True, compile=c) for c in (True, False))
    assert fast.speed == "compiled", fast.notes
    seen = fast.transitions
    assert np.array_equal(seen.next_observation, plain.transitions.next_observation)
    assert fast.episode_lengths.max() == 7
    model = world.model()
    for state, action in set(zip(seen.observation.tolist(), seen.action.tolist(), strict=True)):
        taken = (seen.observation == state) & (seen.action == action)
        shares = np.bincount(seen.next_observation[taken & ~seen.terminal], minlength=6) / taken.sum()
        expected = *model.transitions.toarray()[4 * state + action], model.rewards[state, action]
        assert (*shares, seen.reward[taken].mean()) == pytest.approx(expected, abs=2 / np.sqrt(taken.sum()))
    starts = seen.observation[np.cumsum(fast.episode_lengths)[:-1]]
    assert np.mean(starts == world.state_at(0, 1)) == pytest.approx(0.5, abs=0.02)


def test_goals_and_walls_are_worth_nothing_in_the_model():
    always_right = np.eye(4)[[RIGHT] * 4]
    assert Gridworld("S.G#").model().values(always_right) == pytest.approx([0.9, 1, 0, 0])


def test_it_keeps_the_protocol():
    assert "compiled" in check_environment(Gridworld(MAZE, slip=0.1)).passed


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + MAZE.replace("\n", "\r\n"),
        "G=+3.0\n\n  . # . G  \n  S . . X\n\n.=−.5\nX = -1e1 END",
        ".,#,.,G\nS,.,.,X\n,,,\n. = -0.5,,,\nX = -10 end,,,\nG = 3,,,",
        MAZE.replace(".#.G", ".\t#\t.\tG").replace(" ", "\xa0"),
    ],
)
def test_a_file_means_the_same_however_it_was_saved(text, tmp_path):
    (tmp_path / "maze.txt").write_bytes(text.encode())
    assert Gridworld(file=tmp_path / "maze.txt").layout == Gridworld(MAZE).layout


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("S.G\n..", {}, "line 2: this row has 2 cells"),
        ("S.G\n.x.", {}, "line 2: 'x' is none of"),
        ("#S  G#", {}, "an empty one is"),
        ("S,,G", {}, "an empty one is"),
        ("S\t\tG", {}, "an empty one is"),
        ("SG\nG = 0,5", {}, "line 2: cannot read"),
        ("SG\nG = 1\nG = 2", {}, "already has a reward"),
        ("SG\n# = -1", {}, "cannot have a reward"),
        ("..G", {}, "no start"),
        ("", {}, "no start"),
        ("S#G", {}, "No goal can be reached"),
        ("maze.txt", {}, "use file="),
        (None, {"file": "no-such-map.txt"}, "Cannot read the map"),
        ("SG", {"start": 1}, "wall or goal"),
        ("SG", {"slip": 2}, "slip must be"),
    ],
)
def test_a_faulty_map_is_refused(text, options, message):
    with pytest.raises(ParameterError, match=message):
        Gridworld(text, **options)


def test_a_trajectory_is_drawn_through_its_cells():
    axes = Gridworld(MAZE).draw(Figure().subplots(), [0, 1, 2, 6])
    assert axes.lines[0].get_xydata().tolist() == [[0, 0], [1, 0], [2, 0], [2, 1]]
