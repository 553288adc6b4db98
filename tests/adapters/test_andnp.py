import pytest

from gluerl import Discrete, ParameterError, ProtocolError, TaskSpec, check_agent, run
from gluerl.adapters import from_andnp
from gluerl.environments import RandomWalk

CHAIN = TaskSpec(Discrete(4), Discrete(2))


def test_extra_reaches_the_agent(andnp):
    agent = from_andnp(andnp.Diarist, stubborn=1)
    result = run(agent, from_andnp(andnp.Chain, task=CHAIN, limit=3), episodes=1)
    assert agent.plugin.diary == [("start", 0), ("step", 1, {"t": 1}), ("step", 2, {"t": 2}), ("end", {"t": 3})]
    assert result.episode_returns.tolist() == [-3]


def test_trunc_cuts_the_episode_off_without_an_ending(andnp):
    agent = from_andnp(andnp.Diarist, stubborn=0)
    run(agent, from_andnp(andnp.Chain(limit=1), task=CHAIN), episodes=2)
    assert agent.plugin.diary == [("start", 0), ("step", 0, {"t": 1})] * 2


def test_another_environment_gives_an_empty_extra(andnp):
    agent = from_andnp(andnp.Diarist)
    run(agent, RandomWalk(states=1), episodes=1, compile=False)
    assert agent.plugin.diary == [("start", 0), ("end", {})]


def test_each_run_builds_and_seeds_a_new_agent(andnp):
    agent, chain = from_andnp(andnp.Diarist), from_andnp(lambda: andnp.Chain(), task=CHAIN)
    lengths = [run(agent, chain, episodes=20, seed=seed).episode_lengths.tolist() for seed in (0, 0, 1)]
    assert lengths[0] == lengths[1] != lengths[2]
    assert "seeding" in check_agent(agent, chain).passed


def test_an_instance_learns_in_place_and_cannot_pretend_to_start_afresh(andnp):
    diarist = andnp.Diarist(2, seed=0, stubborn=1)
    pair = from_andnp(diarist), from_andnp(andnp.Chain, task=CHAIN)
    run(*pair, episodes=1), run(*pair, episodes=1, resume=True)
    assert len(diarist.diary) == 8
    with pytest.raises(ProtocolError, match="its class"):
        run(*pair, episodes=1)


def test_mistakes_are_named(andnp):
    class Older(andnp.Chain):
        def step(self, action):
            return -1.0, 0, False, {}

    with pytest.raises(ProtocolError, match=r"Older must answer a step with \(obs, reward, term, trunc, extra\)"):
        run(from_andnp(andnp.Diarist), from_andnp(Older, task=CHAIN), steps=1)
    with pytest.raises(ParameterError, match="Did you mean 'length'"):
        from_andnp(andnp.Chain, task=CHAIN, lenght=2)
    with pytest.raises(ParameterError, match="needs a value for params"):
        run(from_andnp(lambda params: None), from_andnp(andnp.Chain, task=CHAIN), steps=1)
    with pytest.raises(ProtocolError, match="RandomWalk is not in the andnp dialect"):
        from_andnp(RandomWalk)
