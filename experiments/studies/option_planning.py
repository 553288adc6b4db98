"""Planning with options that were modelled from random behaviour alone, on episodic PuddleWorld.

Eight options head for the points of the compass, and stop with probability ½ a step. Their models come from one log
of random actions. The plan is compared with each option alone, and with Sarsa(λ) trained on-line for as many steps.

    plan.png  The planned values, the option chosen in each state with some paths, and the returns.
"""

from pathlib import Path
from typing import Any

import numpy as np

from gluerl import run
from gluerl.agents import ActionSet, Linear, Option, OptionModels, RandomAgent, SarsaLambda, TileCoding, plan_options
from gluerl.agents.recognizers.rollouts import TargetPolicy
from gluerl.environments import EpisodicPuddleWorld
from gluerl.environments.episodic_puddle_world import MOVES
from gluerl.experiments import COLOURS, new_figure, output_folder, print_table, save_figure, whole, write_summary
from gluerl.experiments.studies.wandering import centres

COMPASS = {"E": [0], "NE": [0, 2], "N": [2], "NW": [1, 2], "W": [1], "SW": [1, 3], "S": [3], "SE": [0, 3]}
OPTIONS = [Option(ActionSet(actions), beta=0.5, name=name) for name, actions in COMPASS.items()]
TILES = TileCoding(tilings=6, tiles=14)
CUTOFF = 200
PLAN, INTERRUPTED, SARSA = "Plan", "Plan, interrupting", "Sarsa(lambda)"
STARTS = ((0.05, 0.05), (0.2, 0.58), (0.3, 0.3), (0.1, 0.92), (0.85, 0.05))


def main(out: Path, *, seed: int = 0, runs: int = 3, steps: int = 3_000_000, episodes: int = 5000) -> None:
    """Each of `runs` learns from `steps`, and is scored over `episodes` that are cut off after 200 steps."""
    seed, runs, steps = whole("seed", seed, 0), whole("runs", runs), whole("steps", steps, 100_000)
    episodes, out = whole("episodes", episodes), output_folder(out)

    plans, scores = zip(*(one_run(seed + k, steps, episodes) for k in range(runs)), strict=True)
    returns = {name: np.array([each[name] for each in scores]) for name in scores[0]}
    shortfall = {name: returns[name] / returns[SARSA] - 1 for name in (PLAN, INTERRUPTED)}
    draw(plans[0], returns, seed, out / "plan.png")
    sizes = {"seed": seed, "runs": runs, "steps": steps, "episodes": episodes}
    write_summary(out / "summary.json", {"settings": sizes, "returns": returns, "shortfall": shortfall})
    rows = [[name, each.mean(), each.min(), each.max()] for name, each in returns.items()]
    print_table((f"Return, over {runs} run(s)", "Mean", "Least", "Most"), rows)
    print(f"\nThe plan costs {shortfall[PLAN].mean():.1%} more than {SARSA}. The figure and summary.json are in {out}")


def one_run(seed: int, steps: int, episodes: int) -> tuple[Any, dict[str, float]]:
    def score(agent: Any, **more: Any) -> float:
        result = run(agent, EpisodicPuddleWorld(), episodes=episodes, max_episode_steps=CUTOFF, seed=test_seed, **more)
        return float(result.episode_returns.mean())

    test_seed = int(np.random.default_rng(seed).integers(2**32))
    log = run(RandomAgent(), EpisodicPuddleWorld(), steps=steps, max_episode_steps=CUTOFF, seed=seed, transitions=True)
    assert log.transitions is not None
    plan = plan_options(OptionModels(OPTIONS, TILES, lambda_=0).fit(log.transitions, log.task), log.transitions)
    alpha, epsilon = Linear(0.5 / 8, 0.01 / 8, steps), Linear(0.1, 0.0, steps)
    sarsa = SarsaLambda(TileCoding(tilings=8, tiles=16), alpha=alpha, epsilon=epsilon, lambda_=0.8, traces="replacing")
    run(sarsa, EpisodicPuddleWorld(), steps=steps, seed=seed)

    scores = {SARSA: score(sarsa, learn=False)}
    for name in INTERRUPTED, PLAN:
        plan.interrupt = name == INTERRUPTED
        scores[name] = score(plan)
    return plan, scores | {f"{each.name} alone": score(TargetPolicy(each.recognizer, None)) for each in OPTIONS}


def draw(plan: Any, returns: dict[str, Any], seed: int, path: Path) -> None:
    figure = new_figure(13, 4.2)
    left, middle, right = figure.subplots(1, 3)
    values = np.reshape([plan.value(state) for state in centres(50)], (50, 50))
    figure.colorbar(left.imshow(values, origin="lower", extent=(0, 1, 0, 1), vmax=0), shrink=0.8)
    left.set(title="Planned return", xlabel="x", ylabel="y")

    EpisodicPuddleWorld().draw(middle).set_title("The option chosen, and five episodes")
    headings = np.array([np.sum([MOVES[a] for a in actions], axis=0) for actions in COMPASS.values()])
    arrows = (headings / np.hypot(*headings.T)[:, None])[[plan.choice(state) for state in centres(16)]]
    middle.quiver(*np.transpose(centres(16)), *arrows.T, pivot="middle", color="dimgrey", scale=26)
    for start in STARTS:
        episode = run(
            plan, EpisodicPuddleWorld(start), episodes=1, max_episode_steps=CUTOFF, seed=seed, transitions=True
        )
        assert episode.transitions is not None
        middle.plot(*np.vstack([start, episode.transitions.next_observation]).T, "o-", color=COLOURS[1], markevery=[0])

    costs = dict(sorted(((name, -each.mean()) for name, each in returns.items()), key=lambda pair: -pair[1]))
    colours = [{PLAN: COLOURS[1], INTERRUPTED: COLOURS[1], SARSA: COLOURS[0]}.get(name, "grey") for name in costs]
    right.bar_label(right.barh(list(costs), list(costs.values()), color=colours), fmt="%.1f", padding=3)
    right.set(title="Cost of an episode", xscale="log", xlabel="−return", xlim=(10, 3 * max(costs.values())))
    right.spines[["top", "right"]].set_visible(False)
    save_figure(figure, path, dpi=100)


if __name__ == "__main__":
    main(Path("results/option-planning"))
