import numpy as np
import pytest

from gluerl import DivergedError, ParameterError, RLGlue, TaskError, check_agent, load, run, save
from gluerl.agents import (
    EmphaticTDLambda,
    GTDLambda,
    Harmonic,
    LambdaReturn,
    MonteCarlo,
    NStepTD,
    OfflineTDLambda,
    PerDecisionTDLambda,
    PerState,
    StochasticPolicy,
    TDLambda,
    TrueOnlineTDLambda,
)
from gluerl.agents.traces import episode_store
from gluerl.environments import MountainCar, RandomWalk
from support import prediction as defined
from support.plugins import Corridor
from support.prediction import Awkward, Process, learned

TRACED = [
    TDLambda,
    TrueOnlineTDLambda,
    OfflineTDLambda,
    LambdaReturn,
    PerDecisionTDLambda,
    GTDLambda,
    EmphaticTDLambda,
]
every_method = pytest.mark.parametrize("kind", [*TRACED, MonteCarlo, NStepTD])
LAMBDAS = [0, 1e-3, 0.3, 0.9, 1, (0.9, 0, 1, 0.5, 0.02, 1)]
every_lambda = pytest.mark.parametrize(
    ("given", "lambda_"),
    [
        (PerState(lambda s, each=each: each[s]), each.__getitem__)
        if isinstance(each, tuple)
        else (each, lambda s, each=each: each)
        for each in LAMBDAS
    ],
    ids=map(str, LAMBDAS),
)


def exactly(weights):
    return pytest.approx(weights, abs=1e-10)


@pytest.mark.parametrize("offline", [False, True])
@pytest.mark.parametrize("n", [1, 2, 7, 10**12, {2: 0.5, 4: 0.5}, {11: 0.2, 1: 0.3, 5: 0.5, 20: 0}], ids=str)
def test_n_step_td_is_its_definition(n, offline):
    weights, episodes = learned(NStepTD, n=n, alpha=0.05, offline=offline)
    assert weights == exactly(defined.n_step(episodes, n if isinstance(n, dict) else {n: 1}, 0.05, offline))


def test_an_online_update_comes_n_steps_after_its_state():
    agent = NStepTD(n=3, alpha=1, policy=lambda observation, rng: 1)
    options = {"callback": lambda agent: agent.weights[0], "every_steps": 1, "compile": False}
    assert np.array(run(agent, Corridor(), episodes=1, **options).measurements).tolist() == [
        [0, 0, 0, 0, 0, 0],
        [0, 0, 0, 0, 0, 0],
        [-3, 0, 0, 0, 0, 0],
        [-3, -3, 0, 0, 0, 0],
        [-3, -3, -3, -2, -1, 0],
    ]


@pytest.mark.parametrize("visits", ["every", "first"])
def test_monte_carlo_is_its_definition(visits):
    weights, episodes = learned(MonteCarlo, alpha=0.05, visits=visits, limit=70, steps=3000)
    assert weights == exactly(defined.monte_carlo(episodes, 0.05, first=visits == "first"))


@pytest.mark.parametrize("visits", ["every", "first"])
def test_monte_carlo_can_keep_the_mean_of_the_returns(visits):
    agent = MonteCarlo(visits=visits, average=True, initial_value=7)
    result = run(agent, Corridor(), episodes=30, transitions=True, compile=False)
    returns = [[] for _ in range(5)]
    for states in np.split(result.transitions.observation, np.cumsum(result.episode_lengths)[:-1]):
        for t, state in enumerate(states):
            if visits == "every" or state not in states[:t]:
                returns[state].append(t - len(states))
    assert agent.weights[0, :5] == exactly([np.mean(each) for each in returns])


@every_lambda
@pytest.mark.parametrize("updates", ["summed", "sequential"])
def test_the_lambda_return_is_its_definition(updates, given, lambda_):
    weights, episodes = learned(LambdaReturn, lambda_=given, alpha=0.1, updates=updates, limit=45)
    assert weights == exactly(defined.offline_lambda_return(episodes, lambda_, 0.1, summed=updates == "summed"))


@every_lambda
def test_with_weights_frozen_the_backward_view_is_the_forward_one(given, lambda_):
    weights, episodes = learned(OfflineTDLambda, lambda_=given, alpha=0.05)
    assert weights == exactly(defined.offline_lambda_return(episodes, lambda_, 0.05, summed=True))


def test_offline_replacing_traces_with_lambda_one_are_first_visit_monte_carlo():
    agents = OfflineTDLambda(alpha=0.1, lambda_=1, traces="replacing"), MonteCarlo(alpha=0.1, visits="first")
    for agent in agents:
        run(agent, RandomWalk(), steps=2000, max_episode_steps=70, compile=False)
    assert agents[0].weights == exactly(agents[1].weights)


@every_lambda
@pytest.mark.parametrize("alpha", [lambda t: 0.4, Harmonic(0.5, 20)], ids=["constant", "falling"])
def test_true_online_td_is_the_online_lambda_return_algorithm(alpha, given, lambda_):
    weights, episodes = learned(TrueOnlineTDLambda, lambda_=given, alpha=alpha, steps=200, limit=12)
    assert weights == exactly(defined.online_lambda_return(episodes, lambda_, alpha))


@every_lambda
def test_td_lambda_decays_by_the_lambda_of_the_state_that_it_enters(given, lambda_):
    weights, episodes = learned(TDLambda, lambda_=given, alpha=0.05)
    assert weights == exactly(defined.backward_view(episodes, lambda s, a: 1, lambda_, 0.05))


@pytest.mark.parametrize("kind", [kind for kind in TRACED if kind not in (GTDLambda, EmphaticTDLambda)])
def test_lambda_zero_is_the_one_step_method(kind):
    one_step, _ = learned(NStepTD, n=1, alpha=0.05, offline=kind in (OfflineTDLambda, LambdaReturn))
    assert learned(kind, lambda_=0, alpha=0.05)[0] == exactly(one_step)


@every_method
def test_it_evaluates_the_policy_that_it_is_given(kind):
    agent = kind(alpha=0.1, policy=StochasticPolicy(lambda observation, action: float(action == 1)))
    if hasattr(agent, "behaviour"):
        agent.behaviour = StochasticPolicy(lambda observation, action: 0.9 if action == 1 else 0.1)
    run(agent, Corridor(), episodes=1000, compile=False)
    assert [agent.value(state) for state in range(5)] == pytest.approx([-5, -4, -3, -2, -1], abs=0.01)


@every_method
def test_it_conforms(kind):
    assert check_agent(kind(), compile=False).passed


@every_method
def test_compilation_changes_no_bit(kind):
    plain, fast = kind(), kind()
    run(plain, RandomWalk(), steps=2000, max_episode_steps=150, compile=False)
    assert run(fast, RandomWalk(), steps=2000, max_episode_steps=150).speed == "compiled"
    assert plain.weights.any()
    assert np.array_equal(plain.weights, fast.weights)


@every_method
def test_it_learns_nothing_while_frozen_and_goes_on_from_a_file(kind, tmp_path):
    agent = kind()
    run(agent, MountainCar(), steps=100, compile=False)
    before = agent.weights
    run(agent, MountainCar(), steps=100, learn=False, compile=False)
    assert np.array_equal(agent.weights, before)
    save(agent, tmp_path / "agent")
    twins = agent, load(tmp_path / "agent")
    for twin in twins:
        run(twin, MountainCar(), steps=100, resume=True, seed=1, compile=False)
    assert not np.array_equal(agent.weights, before)
    assert np.array_equal(*(twin.weights for twin in twins))


@pytest.mark.parametrize("kind", [MonteCarlo, NStepTD, LambdaReturn, OfflineTDLambda])
def test_an_episode_that_rl_glue_abandons_is_learned_from(kind):
    stepped, whole = kind(), kind()
    glue = RLGlue(stepped, Corridor(50), seed=0, compile=False)
    glue.rl_init()
    for _ in range(3):
        glue.rl_episode(11)
    glue.rl_cleanup()
    run(whole, Corridor(50), episodes=3, max_episode_steps=10, seed=0, compile=False)
    assert np.array_equal(stepped.weights, whole.weights)


@every_method
def test_runaway_weights_are_reported(kind):
    with pytest.raises(DivergedError):
        run(kind(Awkward(), alpha=50), Process(), steps=100_000, compile=False)


def test_only_an_episode_too_long_for_memory_is_refused(monkeypatch):
    monkeypatch.setattr(episode_store, "MOST_STORED", 128)
    assert run(NStepTD(n=20), Corridor(1000), steps=1000, compile=False).episodes == 1
    with pytest.raises(TaskError, match="max_episode_steps"):
        run(MonteCarlo(), Corridor(1000), steps=1000, compile=False)


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: NStepTD(n=0), "n must be a whole number"),
        (lambda: NStepTD(n=[2, 4]), "n must be a whole number"),
        (lambda: NStepTD(n={}), "sum to 1"),
        (lambda: NStepTD(n={2: 0.5, 4: 0.4}), "sum to 1"),
        (lambda: NStepTD(n={2: -0.5, 4: 1.5}), "share of n = 2"),
        (lambda: NStepTD(offline="yes"), "True or False"),
        (lambda: NStepTD(lambda_=0.5), "no parameter 'lambda_'"),
        (lambda: MonteCarlo(visits="frist"), "Did you mean 'first'"),
        (lambda: MonteCarlo(alpha=0.1, average=True), "1/N"),
        (lambda: MonteCarlo(Awkward(), average=True), "tabular"),
        (lambda: LambdaReturn(updates="online"), "updates cannot be"),
        (lambda: LambdaReturn(lambda_=1.5), "at most 1"),
        (lambda: OfflineTDLambda(Awkward(), traces="replacing"), "binary"),
        (lambda: TrueOnlineTDLambda(traces="replacing"), "no parameter 'traces'"),
        (lambda: TDLambda(lambda_=PerState(0.5)), "function of \\(observation\\)"),
        (lambda: TDLambda(lambda_=PerState(lambda s: 2)), "from 0 to 1"),
        (lambda: TDLambda(initial_weights=[1, 2]), "2 numbers, but there are 6"),
        (lambda: TDLambda(initial_weights=["a"]), "array of numbers"),
        (lambda: TDLambda(initial_weights=np.ones(6), initial_value=1), "not both"),
    ],
)
def test_bad_parameters_are_named(build, message):
    with pytest.raises(ParameterError, match=message):
        run(build(), Process(), steps=10, compile=False)


def test_first_visits_need_discrete_states():
    with pytest.raises(TaskError, match='visits="every"'):
        run(MonteCarlo(visits="first"), MountainCar(), steps=1)
