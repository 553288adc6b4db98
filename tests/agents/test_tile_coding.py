import math

import numpy as np
import pytest

from gluerl import Box, Discrete, GlueError, ProtocolError, TaskSpec
from gluerl.agents import Features, FunctionFeatures, Hashed, LinearLearner, TileCoding
from gluerl.compilation import call

SQUARE = Box([0, 0], [1, 1])


def active(coding, space, observation):
    coding.setup(space)
    x = coding.vector()
    coding.encode(observation, x)
    return x.indices.tolist()


@pytest.mark.parametrize(
    ("point", "tiles"), [((0, 0), [0, 16, 32, 48]), ((0.5, 0.5), [5, 22, 42, 57]), ((0.2, 0.9), [2, 19, 39, 55])]
)
def test_the_recognizer_papers_layout(point, tiles):
    assert active(TileCoding(tilings=4, tiles=3.25), SQUARE, point) == tiles


@pytest.mark.parametrize(
    ("m", "tiles", "shifts"),
    [(8, (8, 8), (1, 3)), (8, (5.125, 7.125, 2.125), (1, 3, 5)), (6, (2.7, 4, 1), (1, 5, 7)), (1, (3,), (1,))],
)
def test_tiles_follow_the_formula(m, tiles, shifts):
    rng = np.random.default_rng(0)
    low, high = -rng.random(len(tiles)), 1 + rng.random(len(tiles))
    cells = [math.ceil(count + (m - 1) / m) for count in tiles]
    coding = TileCoding(m, tiles)
    for point in [low, high, *rng.uniform(low - 0.2, high + 0.2, (200, len(tiles)))]:
        scaled = np.clip((point - low) / (high - low), 0, 1) * tiles
        expected = [
            np.ravel_multi_index(
                (j, *np.floor(scaled + np.multiply(shifts, j) % m / m).astype(int)), (m, *cells), "clip"
            )
            for j in range(m)
        ]
        assert active(coding, Box(low, high), point) == expected
    assert coding.size == m * math.prod(cells)


@pytest.mark.parametrize("wrap", [(), (1,)])
def test_the_usual_offsets_given_by_hand_make_the_same_tiles(wrap):
    points = np.random.default_rng(0).uniform(-0.2, 1.2, (300, 2))
    offsets = [(0, 0), (0.25, 0.75), (0.5, 0.5), (0.75, 0.25)]
    usual, given = TileCoding(4, 5, wrap=wrap), TileCoding(tiles=5, wrap=wrap, offsets=offsets)
    assert np.array_equal(usual.fitted(SQUARE).matrix(points), given.fitted(SQUARE).matrix(points))


def test_a_number_on_a_border_falls_in_the_upper_tile():
    for tiles in range(1, 30):
        for side in range(1, 12):
            space, coding = Box([0], [tiles * side]), TileCoding(1, tiles)
            assert [active(coding, space, (tile * side,))[0] for tile in range(tiles)] == list(range(tiles))


def test_any_offset_moves_the_borders():
    coding = TileCoding(tiles=2, offsets=[0, 0.3])  # Borders at 0.5; and at 0.35 and 0.85.
    tiles = [active(coding, Box(0, 1), [s]) for s in (0.34, 0.36, 0.51, 0.86)]
    assert tiles == [[0, 3], [0, 4], [1, 4], [1, 5]]


def test_a_row_of_states_is_tiled_evenly():
    assert TileCoding(2, 5).fitted(Discrete(20)).matrix(range(20)).sum(axis=0).tolist() == [
        *(4, 4, 4, 4, 4, 0),
        *(2, 4, 4, 4, 4, 2),
    ]


def test_a_wrapped_axis_has_no_seam():
    coding, circle = TileCoding(4, 6, wrap=[0]), Box(-math.pi, math.pi)
    assert active(coding, circle, [0.3]) == active(coding, circle, [0.3 + 2 * math.pi])
    assert coding.size == 24
    across = set(active(coding, circle, [-math.pi + 0.01])) & set(active(coding, circle, [math.pi - 0.01]))
    assert len(across) == 3


def test_given_ranges_stand_in_for_the_tasks():
    unbounded = Box([-np.inf, 0], [np.inf, 1])
    assert active(TileCoding(low=0, high=1), unbounded, (0.3, 0.6)) == active(TileCoding(), SQUARE, (0.3, 0.6))


@pytest.mark.parametrize(
    ("make", "space", "message"),
    [
        (TileCoding, Box([0, -np.inf], [1, 1]), r"unbounded axes \[1\].*low="),
        (TileCoding, Box(-np.finfo("f").max, np.finfo("f").max), "unbounded"),
        (lambda: TileCoding(4, offsets=[0, 0.5]), SQUARE, "4 tilings, but offsets for 2"),
        (lambda: TileCoding(offsets=[0, 1]), SQUARE, "fractions of a tile"),
        (lambda: TileCoding(offsets=[[0, 0, 0]]), SQUARE, "offsets for 3 axes"),
        (lambda: TileCoding(tiles=100), Box([0] * 8, 1), "too large for memory.*Hashed"),
        (lambda: TileCoding(tiles=1e300), SQUARE, "too large for memory|at most"),
        (lambda: TileCoding(tiles=(1, 2, 3)), SQUARE, "tiles for 3 axes"),
        (lambda: TileCoding(tiles=2.5, wrap=[0]), SQUARE, "whole number of tiles"),
        (lambda: TileCoding(wrap=[2]), SQUARE, "cannot wrap axis 2"),
        (lambda: TileCoding(tiles=0), SQUARE, "tiles must be .* above 0"),
        (lambda: TileCoding(tilings=0), SQUARE, "tilings must be"),
        (lambda: TileCoding(tilling=4), SQUARE, "Did you mean 'tilings'"),
    ],
)
def test_what_cannot_be_tiled_is_refused(make, space, message):
    with pytest.raises(GlueError, match=message):
        make().fitted(space).vector()


@pytest.mark.parametrize("observation", [(math.nan, 0), (0.5,), (0, math.inf)])
def test_what_has_no_tile_is_refused(observation):
    with pytest.raises(ProtocolError):
        active(TileCoding(), SQUARE, observation)


@pytest.mark.parametrize("compile", [False, True])
def test_active_indices_outlast_the_next_encoding(compile):
    coding = TileCoding(tilings=4, tiles=3.25).fitted(SQUARE)
    x = coding.vector()
    coding.encode((0, 0), x)
    kept = call(x, "active_indices", compile=compile)
    coding.encode((0.5, 0.5), x)
    assert (kept - 1).tolist() == [-1, 15, 31, 47]


def test_active_indices_leave_out_what_an_earlier_encoding_wrote():
    features = FunctionFeatures(lambda state: (state == 0, 1, state == 0)).fitted(Discrete(2))
    x = features.vector()
    for state in 0, 1:
        features.encode(state, x)
    assert x.active_indices().tolist() == [1]


class Sizeless(Features):
    def setup(self, space):
        self.active = 1

    def encode(self, observation, x):
        x.clear()


@pytest.mark.parametrize(
    ("mistake", "advice"),
    [
        (lambda: TileCoding().vector(), "TileCoding has no space yet.*fitted"),
        (lambda: Hashed(TileCoding()).vector(), "Hashed has no space yet"),
        (lambda: LinearLearner(TileCoding(), 3), "TileCoding has no space yet"),
        (lambda: TileCoding().fitted(TaskSpec(SQUARE, Discrete(2))), "pass task.observations"),
        (lambda: Sizeless().fitted(SQUARE).vector(), "Sizeless.setup must set self.size"),
    ],
)
def test_a_map_that_is_not_set_up_says_how(mistake, advice):
    with pytest.raises(GlueError, match=advice):
        mistake()
