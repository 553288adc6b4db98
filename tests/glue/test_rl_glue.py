"""RL-Glue's calls and counting. The expected values are those of the RL-Glue 3.04 C server."""

import numpy as np
import pytest

from gluerl import ProtocolError, RLGlue, run
from gluerl.agents import RandomAgent, SarsaLambda
from gluerl.environments import MountainCar, RandomWalk
from support.plugins import Corridor, Diarist, Rightward


def started(agent=None, environment=None, **options):
    glue = RLGlue(agent or Rightward(), environment or Corridor(), **options)
    glue.rl_init()
    return glue


@pytest.mark.parametrize(("agent", "compile_"), [(Rightward, True), (Diarist, True), (Diarist, False)])
@pytest.mark.parametrize(
    ("limit", "moves", "ended", "steps"),
    [(0, 5, True, 5), (1, 0, False, 1), (2, 1, False, 2), (5, 4, False, 5), (6, 5, True, 5), (7, 5, True, 5)],
)
def test_a_limit_of_n_allows_n_minus_one_environment_steps(agent, compile_, limit, moves, ended, steps):
    glue = started(agent(), compile=compile_)
    for episode in (1, 2):
        assert glue.rl_episode(limit) == ended
        assert (glue.environment.position, glue.rl_num_steps(), glue.rl_return()) == (moves, steps, -moves)
        assert glue.rl_num_episodes() == episode * ended


def test_single_steps():
    glue = started(environment=Corridor(3))
    assert (glue.rl_num_steps(), glue.rl_return(), glue.rl_num_episodes()) == (0, 0, 0)
    assert (glue.rl_start(), glue.rl_num_steps()) == ((0, 1), 1)
    assert (glue.rl_step(), glue.rl_num_steps()) == ((-1, 1, 1, False), 2)
    assert (glue.rl_step(), glue.rl_num_steps()) == ((-1, 2, 1, True), 2)
    glue.rl_cleanup()
    assert (glue.rl_num_steps(), glue.rl_return(), glue.rl_num_episodes()) == (2, -2, 1)
    glue.rl_init()
    assert (glue.rl_num_steps(), glue.rl_return(), glue.rl_num_episodes()) == (0, 0, 0)


def test_the_cutoff_waits_while_more_steps_might_come():
    glue = started(Diarist())
    glue.rl_episode(2)
    assert glue.agent.calls == ["init", "start", "step"]
    assert glue.rl_step().observation == 2
    glue.rl_episode(1)
    glue.rl_cleanup()
    assert glue.agent.calls[3:] == ["step", "cutoff", "start", "cutoff", "cleanup"]


def test_a_truncation_stops_the_episode_without_ending_it():
    glue = started(Diarist(), MountainCar(cutoff=2))
    assert (glue.rl_episode(), glue.truncated, glue.rl_num_episodes(), glue.rl_num_steps()) == (False, True, 0, 3)
    glue.rl_start()
    assert [(glue.rl_step().terminal, glue.truncated) for _ in range(2)] == [(False, False), (False, True)]
    assert glue.agent.calls[1:] == ["start", "step", "step", "cutoff"] * 2


def test_the_split_calls_count_as_the_whole_ones_do():
    glue = started(Diarist(), Corridor(3))
    action = glue.rl_agent_start(glue.rl_env_start())
    reward, observation, terminal, _ = glue.rl_env_step(action)
    assert (terminal, glue.rl_num_steps()) == (False, 2)
    reward, observation, terminal, _ = glue.rl_env_step(glue.rl_agent_step(reward, observation))
    glue.rl_agent_end(reward)
    assert (terminal, glue.rl_num_steps(), glue.rl_return(), glue.rl_num_episodes()) == (True, 2, -2, 1)
    assert glue.agent.calls == ["init", "start", "step", "end"]


def test_messages_work_before_init_and_are_optional():
    class Parrot(Rightward):
        def agent_message(self, message):
            return message * 2

    glue = RLGlue(Parrot(), Corridor())
    assert (glue.rl_agent_message("ab"), glue.rl_env_message("ab")) == ("abab", "")


def test_the_first_run_equals_run_and_later_ones_are_independent():
    glue, lengths = RLGlue(RandomAgent(), RandomWalk(), seed=4), []
    for _ in range(2):
        glue.rl_init()
        lengths.append([(glue.rl_episode(), glue.rl_num_steps())[1] for _ in range(10)])
    assert lengths[0] == run(RandomAgent(), RandomWalk(), episodes=10, seed=4).episode_lengths.tolist() != lengths[1]


def test_single_steps_and_compiled_episodes_make_one_run():
    glue, agent = started(SarsaLambda(), MountainCar()), SarsaLambda()
    glue.rl_episode(300)
    kept = glue.rl_step().observation
    copy = kept.copy()
    while not glue.rl_step().terminal:
        pass
    glue.rl_episode()
    run(agent, MountainCar(), episodes=2)
    assert glue.speed == "compiled"
    assert np.array_equal(glue.agent.weights, agent.weights)
    assert np.array_equal(kept, copy)


def test_a_step_before_the_start_or_after_the_end_is_refused():
    with pytest.raises(ProtocolError, match=r"rl_init\(\)"):
        RLGlue(Rightward(), Corridor()).rl_step()
    glue = started()
    for _ in range(2):
        with pytest.raises(ProtocolError, match=r"call rl_start\(\)"):
            glue.rl_step()
        glue.rl_episode()
