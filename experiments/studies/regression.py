"""Regression on a few noisy samples: over-fitting by degree, and local and kernel fits.

After Hendrich's lecture slides, whose data are not given. The function and the noise are ours.

    polynomials.png  Least-squares fits of degree 0, 1, 2, 8, 15 and 200.
    errors.png       The training, leave-one-out and true errors by degree, over many sets of samples.
    local.png        RBF, locally weighted and kernel fits: too narrow, chosen by leave-one-out, and too wide.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from gluerl import Box
from gluerl.agents import KernelRegression, LocallyWeighted, Polynomial, RadialBasis, Regressor, Ridge
from gluerl.experiments import COLOURS, new_figure, output_folder, print_table, save_figure, whole, write_summary

RANGE = Box(-1, 1)
GRID = np.linspace(-1, 1, 401)
NOISE = 0.15
DEGREES = (0, 1, 2, 8, 15, 200)
SWEPT = range(16)
WIDTHS = np.geomspace(0.02, 2, 31)
METHODS: dict[str, Callable[[float], Regressor]] = {
    "RBF": lambda width: Ridge(RadialBasis(15, sigma=width), ridge=0.01, space=RANGE),
    "Locally weighted": lambda width: LocallyWeighted(width),
    "Kernel": lambda width: KernelRegression(width, ridge=0.01),
}
ERRORS = {"training": "training", "leave_one_out": "leave-one-out", "test": "on new samples"}


def main(out: Path, *, seed: int = 0, samples: int = 20, sets: int = 100) -> None:
    """The fits are to one set of `samples`. The errors by degree are medians over `sets` such sets."""
    seed, samples, sets = whole("seed", seed, 0), whole("samples", samples, 5, 1000), whole("sets", sets)
    out = output_folder(out)

    rng = np.random.default_rng(seed)
    data = [draw_samples(samples, rng) for _ in range(sets)]
    polynomials = {f"Degree {degree}": polynomial(degree).fit(*data[0]) for degree in DEGREES}
    swept = [[errors(polynomial(degree).fit(*each)) for each in data] for degree in SWEPT]
    by_degree = {kind: [np.median([each[kind] for each in fits]) for fits in swept] for kind in ERRORS}
    local = {name: {width: make(width).fit(*data[0]) for width in WIDTHS} for name, make in METHODS.items()}
    chosen = {name: best_width(fits) for name, fits in local.items()}
    shown = {f"{name}, width {width:.2g}": local[name][width] for name, width in chosen.items()}

    draw_fits(polynomials, out / "polynomials.png")
    draw_errors(by_degree, samples, sets, out / "errors.png")
    panels = {
        f"{name}, width {width:.2g} ({verdict})": local[name][width]
        for name in METHODS
        for verdict, width in (("narrow", WIDTHS[0]), ("chosen", chosen[name]), ("wide", WIDTHS[-1]))
    }
    draw_fits(panels, out / "local.png")
    summary: dict[str, Any] = {
        "settings": {"seed": seed, "samples": samples, "sets": sets, "noise": NOISE},
        "fits": {name: errors(fit) for name, fit in (polynomials | shown).items()},
        "chosen_widths": chosen,
        "median_by_degree": by_degree,
        "best_degree": {kind: SWEPT[int(np.argmin(curve))] for kind, curve in by_degree.items()},
    }
    write_summary(out / "summary.json", summary)
    rows = [[name, *each.values()] for name, each in summary["fits"].items()]
    print_table(("Fit", "Training", "Leave-one-out", "New samples"), rows)
    print(f"\nRoot mean squared errors. The noise alone gives {NOISE}.\nFigures and summary.json are in {out}")


def truth(x: Any) -> Any:
    return np.sin(4 * x) * np.exp(-x / 2) + x / 2


def draw_samples(count: int, rng: np.random.Generator) -> tuple[Any, Any]:
    """One input from each of `count` equal intervals."""
    x = 2 * (np.arange(count) + rng.random(count)) / count - 1
    return x, truth(x) + rng.normal(0, NOISE, count)


def polynomial(degree: int) -> Regressor:
    return Ridge(Polynomial(degree), space=RANGE)


def best_width(fits: dict[float, Regressor]) -> float:
    return min(fits, key=lambda width: fits[width].leave_one_out())


def errors(fit: Regressor) -> dict[str, float]:
    """Root mean squared errors. That on new samples is the distance from the truth, plus their noise."""
    return {
        "training": np.sqrt(np.mean((fit.predict(fit.inputs) - fit.targets[:, 0]) ** 2)),
        "leave_one_out": np.sqrt(fit.leave_one_out()),
        "test": np.sqrt(np.mean((fit.predict(GRID) - truth(GRID)) ** 2) + NOISE**2),
    }


def draw_fits(fits: dict[str, Regressor], path: Path) -> None:
    figure = new_figure(11, 2.7 * len(fits) / 3 + 0.4)
    panels = figure.subplots(len(fits) // 3, 3, sharex=True, sharey=True).flat
    for axes, (name, fit) in zip(panels, fits.items(), strict=True):
        axes.plot(GRID, truth(GRID), "--", color="#888888", linewidth=1, label="truth")
        axes.plot(GRID, fit.predict(GRID), color=COLOURS[0], label="fit")
        axes.plot(fit.inputs, fit.targets, "o", color=COLOURS[1], markersize=4, label="samples")
        note = "RMS error: training {training:.2f}, leave-one-out {leave_one_out:,.2f}".format(**errors(fit))
        axes.text(0.02, 0.03, note, transform=axes.transAxes, size="small", bbox={"color": "white", "pad": 1})
        axes.set_title(name, size="medium")
        axes.set(xlabel="x", ylabel="y", xlim=(-1, 1), ylim=(-2.3, 1.8), xticks=(-1, 0, 1))
        axes.label_outer()
    figure.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=3, frameon=False)
    save_figure(figure, path)


def draw_errors(by_degree: dict[str, Any], samples: int, sets: int, path: Path) -> None:
    figure = new_figure(6.5, 4.2)
    axes = figure.subplots()
    for (kind, label), colour in zip(ERRORS.items(), COLOURS, strict=False):
        axes.plot(SWEPT, by_degree[kind], "o-", color=colour, markersize=4, label=label)
    axes.axhline(NOISE, color="#888888", linestyle="--", linewidth=1, label="the noise")
    axes.set(title=f"Polynomials on {samples} samples: the median of {sets} sets", xticks=SWEPT)
    axes.set(xlabel="degree", ylabel="RMS error", yscale="log")
    axes.set_ylim(bottom=max(axes.get_ylim()[0], NOISE / 10))
    axes.grid(alpha=0.25)
    axes.legend(frameon=False)
    save_figure(figure, path)


if __name__ == "__main__":
    main(Path("results/regression"))
