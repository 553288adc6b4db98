"""Our server, clients and remote plug-ins with one another, and with peers made by hand."""

import numpy as np
import pytest

from gluerl import (
    Discrete,
    Listener,
    PeerError,
    ProtocolError,
    RLGlue,
    Step,
    TaskError,
    TaskSpec,
    Value,
    compiled,
    connect,
    connect_agent,
    connect_environment,
    run,
)
from gluerl.agents import SarsaLambda
from gluerl.environments import MountainCar
from support.plugins import Corridor, Diarist, Rightward, Scripted, plain
from support.wire import GLUERL, HOST, PATIENCE, frame, free_port, step, text, value

PlainCorridor = plain(Corridor)


def join(stage, agent, environment, hosted=(), **options):
    """An experiment's connection, and the threads that end when it closes."""
    sides = {"agent": (agent, connect_agent), "environment": (environment, connect_environment)}
    threads = [stage.serve(*(sides[role][0] if role in hosted else None for role in sides), **options)]
    threads += [stage.thread(f, p, HOST, stage.port, **options) for role, (p, f) in sides.items() if role not in hosted]
    return stage.enter_context(connect(HOST, stage.port)), threads


def finish(glue, threads):
    glue.close()
    for thread in threads:
        thread.result(PATIENCE)


def two_runs(glue):
    record = []
    for _ in range(2):
        glue.rl_init()
        for limit in 0, 50, 1, 0:
            record += [glue.rl_episode(limit), glue.rl_num_steps(), glue.rl_return(), glue.rl_num_episodes()]
            glue.rl_agent_message("")
        record += [glue.rl_start().observation.tolist(), *(glue.rl_step().action for _ in range(5))]
        glue.rl_cleanup()
    return record


@pytest.mark.parametrize("hosted", [(), ("agent",), ("environment",), ("agent", "environment")])
def test_a_seed_gives_the_same_episodes_and_weights_as_in_process(stage, hosted):
    near, far = SarsaLambda(epsilon=0.1), SarsaLambda(epsilon=0.1)
    glue, threads = join(stage, far, MountainCar(), hosted, seed=7)
    assert two_runs(glue) == two_runs(RLGlue(near, MountainCar(), seed=7, compile=False))
    finish(glue, threads)
    assert np.array_equal(far.learner.weights, near.learner.weights)
    evaluations = [run(agent, MountainCar(), steps=300, learn=False, compile=False) for agent in (near, far)]
    assert np.array_equal(*(result.episode_lengths for result in evaluations))


def test_the_commands_give_the_same_episodes_too(stage):
    stage.port = free_port()
    commands = ["agent sarsa-lambda -a epsilon=0.1 --seed 3", "serve --environment mountain-car --seed 3"]
    processes = [stage.process([*GLUERL, *command.split(), "--no-compile"]) for command in commands]
    with connect(HOST, stage.port, wait=PATIENCE) as glue:
        assert two_runs(glue) == two_runs(RLGlue(SarsaLambda(epsilon=0.1), MountainCar(), seed=3, compile=False))
    assert [process.wait(PATIENCE) for process in processes] == [0, 0]


@compiled
class Overflowing(Rightward):
    """Tells its speed: only compiled ints wrap round."""

    def agent_init(self, task, rng):
        self.number = 2**62

    def agent_end(self, reward):
        self.number *= 4

    def agent_message(self, message):
        return "plain" if self.number else "compiled"


@pytest.mark.parametrize(("compile", "speed"), [(True, "compiled"), (False, "plain")])
def test_a_compiled_plugin_runs_compiled_and_is_up_to_date_for_a_message(stage, compile, speed):
    glue, _ = join(stage, Overflowing(), PlainCorridor(), compile=compile)
    glue.rl_init()
    glue.rl_episode()
    assert glue.rl_agent_message("") == speed


@pytest.mark.parametrize("hosted", [(), ("agent", "environment")])
def test_a_time_limit_is_never_taken_for_an_ending(stage, hosted):
    agent, world = Diarist(), Scripted(TaskSpec(Discrete(2), Discrete(2)), 0, Step(1.0, 1, False, True))
    glue, threads = join(stage, agent, world, hosted)
    glue.rl_init()
    assert (glue.rl_episode(), glue.truncated, glue.rl_num_steps(), glue.rl_num_episodes()) == (False, True, 2, 0)
    glue.rl_start()
    assert (glue.rl_step(), glue.truncated) == ((1.0, 1, 1, False), True)
    glue.rl_cleanup()
    finish(glue, threads)
    assert agent.calls == ["init", *["start", "step", "cutoff"] * 2, "cleanup"]


def test_a_time_limit_is_flag_2_and_offsets_are_restored_on_the_wire(stage):
    task = TaskSpec.parse("2:e:1_[i]_[5,6]:2_[i,i]_[1,2]_[-1,1]")
    accept = stage.door()
    stage.thread(connect_environment, Scripted(task, 0, Step(1.0, 1, False, True)), HOST, stage.port)
    peer = accept()
    peer.send(frame(11) + frame(12) + frame(13, value([2, -1])))
    replies = [frame(3), frame(11, text(task.text.encode())), frame(12, value([5])), frame(13, step(2, 1, value([6])))]
    assert [peer.receive() for _ in replies] == replies


def test_the_server_keeps_no_order_and_passes_any_flag(stage):
    stage.serve()
    experiment, agent, environment = stage.peers().values()
    experiment.send(frame(22))
    assert environment.answer(13, step(-7, 0.5, value([1]))) == value()
    agent.answer(6, value([2]))
    assert experiment.receive() == frame(22, step(-7, 0.5, value([1]), value([2])))
    experiment.send(frame(25) + frame(35))
    assert experiment.receive() == frame(25, b"\0\0\0\1")
    assert all(peer.dismissed() for peer in (experiment, agent, environment))


def test_the_two_sides_can_be_called_apart(stage):
    glue, _ = join(stage, Diarist(), PlainCorridor(2))
    glue.rl_init()
    assert (glue.rl_env_start(), glue.rl_agent_start(0), glue.rl_agent_step(0.0, 0)) == (0, 1, 1)
    assert (glue.rl_env_step(1), glue.rl_agent_end(-1.0), glue.rl_num_episodes()) == (Step(-1.0, 1, True), None, 1)
    with pytest.raises(ProtocolError, match=r"action 2, which is not in Discrete\(2\)"):
        glue.rl_env_step(2)


def test_an_action_that_the_server_leaves_out_is_the_one_just_taken(stage):
    accept = stage.door()
    glue, server = stage.enter_context(connect(HOST, stage.port)), accept()
    server.send(frame(20, text(b"2:e:1_[i]_[0,3]:1_[i]_[0,3]")) + frame(21, value([0]) + value([2])))
    server.send(frame(22, step(1, 1.0, value(), value())))
    glue.rl_init(), glue.rl_start()
    assert glue.rl_step() == (1.0, 0, 2, True)


def foreign_bandit(peer, spec):
    """Pays 1 for the action (2, −1), and ends with an empty observation."""
    while (request := peer.receive())[3] != 35:
        reward = float(request[8:] == value([2, -1]))
        replies = {11: text(spec), 12: value([-5], [0.5]), 13: step(1, reward, value()), 14: b""}
        peer.send(frame(request[3], replies[request[3]]))


@pytest.fixture
def listener(stage):
    listener = stage.enter_context(Listener(HOST, 0, wait=PATIENCE))
    stage.port = listener.port
    return listener


@pytest.mark.parametrize("compile", [False, True])
def test_a_built_in_agent_configures_itself_from_a_foreign_spec(stage, listener, compile):
    foreign = stage.thread(foreign_bandit, stage.peer("environment"), b"2:e:2_[f,i]_[0,1]_[-5,5]:2_[i,i]_[1,2]_[-1,1]")
    agent = SarsaLambda(epsilon=0.5)
    result = run(agent, listener.environment(), episodes=300, compile=compile, transitions=True)
    assert result.task.action_layout.encode(agent.action_values([-5, 0.5]).argmax()) == Value((2, -1))
    assert result.speed == ("half-compiled" if compile else "plain")
    listener.close()
    foreign.result(PATIENCE)


class Knowing(Rightward):
    def agent_start(self, observation):
        return Value((2, -1)) if observation == Value((-5,), (0.5,)) else Value()


@pytest.mark.parametrize("spec", [b"", b"VERSION Mine-1.0 \xff"])
def test_only_an_agent_that_needs_a_private_spec_complains(stage, listener, spec):
    foreign = stage.thread(foreign_bandit, stage.peer("environment"), spec)
    assert run(Knowing(), listener.environment(), episodes=3).total_reward == 3
    with pytest.raises(TaskError, match="needs to know the observations and actions"):
        run(SarsaLambda(), listener.environment(), episodes=3)
    listener.close()
    foreign.result(PATIENCE)


def test_run_drives_a_remote_pair(stage, listener):
    stage.thread(connect_environment, MountainCar(), HOST, stage.port, seed=5, compile=False)
    stage.thread(connect_agent, SarsaLambda(), HOST, stage.port, seed=5, compile=False)
    far = run(listener.agent(), listener.environment(), episodes=3, max_episode_steps=700)
    near = run(SarsaLambda(), MountainCar(), episodes=3, max_episode_steps=700, seed=5, compile=False)
    assert far.episode_lengths.tolist() == near.episode_lengths.tolist()


def test_run_names_a_remote_agent_that_dies(stage, listener):
    peer = stage.peer("agent")
    stage.thread(lambda: (peer.answer(4), peer.answer(5, value([1])), peer.receive(), peer.close()))
    with pytest.raises(PeerError, match="At step 1: The agent closed its connection during agent_step"):
        run(listener.agent(), PlainCorridor(), episodes=1)
