"""Recognizers and terminations that are learned from random behaviour.

On a slippery gridworld, actions are eliminated by confidence bounds and by the linear method's standard errors, and
judged by Q*. On episodic PuddleWorld the linear method's recognizer is judged by its policy's return. On continuing
PuddleWorld a learned termination lets the published update converge, to the model of a shorter option.

    elimination.png  Actions removed and kept, and the value of acting at random among those that are left.
    termination.png  The published update's error with the given termination, and with the learned one.
"""

from pathlib import Path
from typing import Any

import numpy as np

from gluerl import DivergedError, run
from gluerl.agents import (
    ActionSet,
    RandomAgent,
    RecognizerModel,
    TileCoding,
    eliminate_actions,
    eliminate_actions_linear,
    learn_termination,
    policy_evaluation,
    rollout_values,
    value_iteration,
)
from gluerl.agents.recognizers.rollouts import TargetPolicy
from gluerl.environments import EpisodicPuddleWorld, Gridworld, PuddleWorld
from gluerl.experiments import (
    COLOURS,
    follow,
    log_spaced,
    new_figure,
    output_folder,
    print_table,
    rms,
    save_figure,
    whole,
    write_summary,
)
from gluerl.experiments.studies.wandering import BETA, RECOGNIZED, TILES, centres

MAP = "SSSSS\nS#SXS\nS#SSS\nSSS#S\nSXSSG\nX = -1 end"
SLIP, CLEARLY = 0.2, 0.1  # An action is clearly worse if its Q* is this far below the best.
BOUNDS, LINEAR = "Confidence bounds", "Linear, by standard errors"


def main(out: Path, *, seed: int = 0, runs: int = 3, steps: int = 6_400_000, rollouts: int = 500) -> None:
    """The gridworld's logs have `steps`. The linear method and the published update get a quarter or an eighth."""
    seed, runs, steps = whole("seed", seed, 0), whole("runs", runs), whole("steps", steps, 256_000)
    rollouts, out = whole("rollouts", rollouts, 2), output_folder(out)

    shorter = [n for n in (steps // 512, steps // 128, steps // 32, steps // 8) if n >= 2000]
    budgets = {BOUNDS: log_spaced(steps // 64, steps, 1), LINEAR: shorter}
    found = [on_gridworld(seed + k, budgets) for k in range(runs)]
    grid = {name: {key: np.array([each[name][key] for each in found]) for key in found[0][name]} for name in budgets}
    puddles, terminations = on_puddles(seed, steps // 4), with_terminations(seed, runs, steps // 8, rollouts)

    draw_elimination(budgets, grid, puddles, out / "elimination.png")
    draw_termination(terminations, out / "termination.png")
    summary = {"settings": {"seed": seed, "runs": runs, "steps": steps}, "budgets": budgets, "gridworld": grid}
    write_summary(out / "summary.json", {**summary, "puddle_world": puddles, "terminations": terminations})
    rows = [
        [name, f"{budget:,}", *(f"{grid[name][key][:, k].mean():.0%}" for key in ("removed", "safe", "value"))]
        for name in budgets
        for k, budget in enumerate(budgets[name])
    ]
    print_table(("Gridworld", "Steps", "Clearly worse removed", "Runs with an optimal action left", "Of V*"), rows)
    after = f"{puddles['return'][-1]:,.0f}".replace("nan", "diverged")
    print(f"\nPuddleWorld's return with all actions: {puddles['random']:,.0f}. With those left: {after}.\n")
    rows = [[name, f"{e['beta']:.2f}", e["size"], np.median(e["errors"][:, -1])] for name, e in terminations.items()]
    print_table(("Termination", "Mean beta", "RMS of the true model", "Median RMS error"), rows)
    print(f"\nThe figures and summary.json are in {out}")


def random_log(world: Any, steps: int, seed: int, cutoff: int | None = None) -> tuple[Any, Any]:
    result = run(RandomAgent(), world, steps=steps, max_episode_steps=cutoff, seed=seed, transitions=True)
    return result.transitions, result.task


def on_gridworld(seed: int, budgets: dict[str, list[int]]) -> dict[str, dict[str, Any]]:
    world = Gridworld(MAP, slip=SLIP)
    log, task = random_log(world, max(map(max, budgets.values())), seed, cutoff=10)
    best, start = value_iteration(world.model()), world.model().start
    gaps = (best.values[:, None] - best.q)[start > 0]

    def judged(name: str, steps: int) -> dict[str, float]:
        if name == BOUNDS:
            kept = eliminate_actions(log[:steps], task, rewards=(-1, 1), values=(-1, 1)).kept
        else:
            recognizer = eliminate_actions_linear(log[:steps], task=task)
            kept = np.array([[recognizer(s, a) > 0 for a in range(4)] for s in range(len(start))])
        value = policy_evaluation(world.model(), kept / kept.sum(axis=1, keepdims=True)).values
        return {
            "removed": 1 - kept[start > 0][gaps > CLEARLY].mean(),
            "safe": float((kept[start > 0] & (gaps < 1e-6)).any(axis=1).all()),
            "value": float(start @ value / (start @ best.values)),
        }

    rows = {name: [judged(name, steps) for steps in each] for name, each in budgets.items()}
    return {name: {key: [row[key] for row in each] for key in each[0]} for name, each in rows.items()}


def on_puddles(seed: int, steps: int) -> dict[str, Any]:
    def score(agent: Any) -> float:
        result = run(agent, EpisodicPuddleWorld(), episodes=500, max_episode_steps=200, seed=seed + 1)
        return float(result.episode_returns.mean())

    log, task = random_log(EpisodicPuddleWorld(), steps, seed, cutoff=200)

    def judged(steps: int) -> tuple[float, float]:
        try:
            recognizer = eliminate_actions_linear(log[:steps], TileCoding(tilings=4, tiles=16), task=task)
        except DivergedError:  # Too little data for these features.
            return np.nan, np.nan
        left = np.mean([sum(recognizer(s, a) for a in range(4)) for s in centres(16)])
        return score(TargetPolicy(recognizer, None)), float(left)

    budgets = log_spaced(max(steps // 8, 50_000), steps, 1)
    returns, left = zip(*map(judged, budgets), strict=True)
    return {"steps": budgets, "random": score(RandomAgent()), "return": returns, "actions_left": left}


def with_terminations(seed: int, runs: int, steps: int, rollouts: int) -> dict[str, Any]:
    log, task = random_log(PuddleWorld(), steps // 8, seed)
    recognizer, states, marks = ActionSet(RECOGNIZED), centres(12), log_spaced(steps // 64, steps)
    learned: Any = learn_termination(recognizer, log, TILES, task=task).beta

    def measure(agent: RecognizerModel) -> dict[str, Any]:
        return {"values": list(map(agent.value, states))}

    found = {}
    for name, beta, mean in ("Given", BETA, BETA), ("Learned", learned, learned.mean_after):
        truth = rollout_values(PuddleWorld(), recognizer, states, beta=beta, rollouts=rollouts, seed=seed).mean
        errors = np.full((runs, len(marks)), np.inf)
        for k, row in enumerate(errors):
            agent = RecognizerModel(recognizer, TILES, beta=beta, restart=mean, method="published")
            values = follow(agent, PuddleWorld(), measure, marks, seed + 1 + k)["values"]
            row[: len(values)] = [rms(each - truth) for each in values]
        found[name] = {"beta": mean, "size": rms(truth), "steps": marks, "errors": errors}
    return found


def draw_elimination(budgets: dict[str, Any], grid: dict[str, Any], puddles: dict[str, Any], path: Path) -> None:
    figure = new_figure(13, 3.9)
    removed, value, last = figure.subplots(1, 3)
    for (name, steps), colour in zip(budgets.items(), COLOURS, strict=False):
        removed.plot(steps, grid[name]["removed"].mean(axis=0), "o-", color=colour, label=name)
        removed.plot(
            steps, grid[name]["safe"].mean(axis=0), ":", color=colour, label="Runs with an optimal action left"
        )
        value.plot(steps, grid[name]["value"].mean(axis=0), "o-", color=colour)
    removed.set(title="Gridworld: clearly worse actions removed", ylabel="share")
    value.set(title="Gridworld: acting among those left", ylabel="share of the optimal value")
    last.plot(puddles["steps"], np.negative(puddles["return"]), "o-", color=COLOURS[1])
    for steps, score, left in zip(puddles["steps"], puddles["return"], puddles["actions_left"], strict=True):
        text, cost = ("diverged", -puddles["random"] / 2) if np.isnan(score) else (f"{left:.1f} actions", -score)
        last.annotate(text, (steps, cost), xytext=(4, 6), textcoords="offset points", fontsize="small")
    last.axhline(-puddles["random"], color="grey", linestyle="--", label="All four actions")
    last.set(title="PuddleWorld: acting among those left", ylabel="cost of an episode", yscale="log")
    for axes in removed, value, last:
        axes.set(xscale="log", xlabel="steps of random behaviour")
        axes.grid(alpha=0.25)
    last.set_xlim(puddles["steps"][0] / 1.3, puddles["steps"][-1] * 2.5)
    last.set_xticks(puddles["steps"], [f"{steps / 1e6:.2g}M" for steps in puddles["steps"]])
    last.set_xticks([], minor=True)
    figure.legend(loc="outside upper center", ncols=5, frameon=False, fontsize="small")
    save_figure(figure, path, dpi=100)


def draw_termination(terminations: dict[str, Any], path: Path) -> None:
    figure = new_figure(7, 4)
    axes = figure.subplots()
    for (name, each), colour in zip(terminations.items(), COLOURS, strict=False):
        lines = axes.plot(each["steps"], each["errors"].T / each["size"], color=colour)
        lines[0].set_label(f"{name}: β = {each['beta']:.2f} on average")
    axes.set(xscale="log", yscale="log", xlabel="steps", ylabel="RMS error, as a share of its own true model")
    axes.set_title("The published update; one line a run")
    axes.tick_params(axis="x", which="minor", labelbottom=False)
    axes.grid(alpha=0.25)
    axes.legend(frameon=False)
    save_figure(figure, path, dpi=100)


if __name__ == "__main__":
    main(Path("results/recognizer-improvement"))
