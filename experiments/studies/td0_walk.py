"""TD(0) on the 5-state random walk: the values after 0, 1, 10 and 100 episodes.

After Sutton & Barto (2018), example 6.2. Every value starts at 0.5, and the true ones are 1/6 to 5/6.

    values.png  The values of one run, and the error of many, beside that of Monte Carlo.
"""

from pathlib import Path
from typing import Any

import numpy as np

from gluerl.agents import MonteCarlo, NStepTD
from gluerl.environments import RandomWalk
from gluerl.experiments import (
    COLOURS,
    mean_and_error,
    new_figure,
    output_folder,
    plot_learning_curves,
    print_table,
    save_figure,
    sweep,
    whole,
    write_summary,
)

TD, MONTE_CARLO = "TD(0), α = 0.1", "Monte Carlo, α = 0.03"
AGENTS = {TD: (NStepTD, {"n": 1, "alpha": 0.1}), MONTE_CARLO: (MonteCarlo, {"alpha": 0.03})}
STATES, TRUTH, START = list("ABCDE"), np.arange(1, 6) / 6, 0.5
SHOWN = [0, 1, 10, 100]


def main(out: Path, *, seed: int = 0, runs: int = 100) -> None:
    """The errors average `runs` runs, seeded from `seed` upwards. The values are the first run's."""
    seed, runs = whole("seed", seed, 0), whole("runs", runs, 2)
    out = output_folder(out)

    results = sweep(
        AGENTS,
        RandomWalk,
        agent_grid={"initial_value": START},
        environment_grid={"states": len(STATES)},
        seeds=range(seed, seed + runs),
        episodes=SHOWN[-1],
        measure={"values": lambda agent: agent.weights[0]},
        every_episodes=1,
    )
    learned = {name: np.array(list(results.where(agent=name).curves("values"))) for name in AGENTS}
    values = {name: np.insert(each, 0, START, axis=1) for name, each in learned.items()}  # Run, episode, state.
    errors = {name: np.sqrt(np.mean((each - TRUTH) ** 2, axis=2)) for name, each in values.items()}

    shown = values[TD][0, SHOWN]
    draw(shown, errors, out / "values.png")
    mean, error = mean_and_error(errors[TD][:, SHOWN])
    summary = {"episodes": SHOWN, "values": shown, "truth": TRUTH, "rms_error": mean, "standard_error": error}
    write_summary(out / "summary.json", {"settings": {"seed": seed, "runs": runs}, **summary})
    rows = [[count, *(f"{x:.3f}" for x in (*row, rms))] for count, row, rms in zip(SHOWN, shown, mean, strict=True)]
    print_table(("Episodes", *STATES, f"RMS error over {runs} runs"), rows)
    print(f"\nThe figure and summary.json are in {out}")


def draw(values: Any, errors: dict[str, Any], path: Path) -> None:
    figure = new_figure(10, 4.2)
    left, right = figure.subplots(1, 2)
    left.plot(STATES, TRUTH, "--", color="black", linewidth=1, label="true values")
    for episodes, row, colour in zip(SHOWN, values, ("grey", *COLOURS[3:1:-1], COLOURS[0]), strict=True):
        left.plot(STATES, row, "o-", color=colour, markersize=4, label=f"{episodes} episode{'s' * (episodes != 1)}")
    left.set(title=f"One run of {TD}", xlabel="state", ylabel="value", ylim=(0, 1))
    left.spines[["top", "right"]].set_visible(False)
    left.grid(alpha=0.25)
    left.legend(frameon=False, fontsize="small")
    plot_learning_curves(errors, x=np.arange(SHOWN[-1] + 1), axes=right)
    right.set(title="Many runs", xlabel="episodes", ylabel="RMS error", ylim=(0, None))
    save_figure(figure, path, dpi=110)


if __name__ == "__main__":
    main(Path("results/td0-walk"))
