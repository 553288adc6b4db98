"""What the plots share: literal text, colours, legends, and the caption that says what was drawn."""

import re
import textwrap
from collections.abc import Collection, Hashable, Iterable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from gluerl.errors import ParameterError
from gluerl.experiments.figures import COLOURS
from gluerl.experiments.statistics.intervals import Estimate, Stopped, losses, plural
from gluerl.experiments.statistics.settings import spell

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis

MOST_LINES = 24
MOST_INSIDE = 4  # A longer legend goes beside the axes.
DASHES = "-", "--", ":", "-."
NOTE = "#444444"
CHARACTERS_PER_INCH = 15
PHRASE = re.compile(r"\S+ = \S+|\([\d,]+ \S+")  # Such as "α = 0.1" and "(4 diverged)".
NO_BREAK = "\N{NO-BREAK SPACE}"


def literal(text: object) -> str:
    """Text that Matplotlib shows as it is, and that an SVG file can hold."""
    shown = (each if each.isprintable() or each == "\n" else repr(each)[1:-1] for each in str(text))
    return "".join(shown).replace("$", r"\$")


def wrapped(text: str, width: int) -> str:
    text = PHRASE.sub(lambda found: found[0].replace(" ", NO_BREAK) if len(found[0]) <= width else found[0], text)
    return literal("\n".join(textwrap.fill(line, width) for line in text.split("\n")).replace(NO_BREAK, " "))


def colours(count: int) -> list[Any]:
    """Distinct colours for a few lines. Many are nearly always in order, and get a ramp."""
    from matplotlib import colormaps

    if count > MOST_LINES:
        raise ParameterError(
            f"That would be {count:,} lines, and a plot holds {MOST_LINES}. Choose some with results.where(...)."
        )
    if count <= len(COLOURS):
        return list(COLOURS[:count])
    return [tuple(colour) for colour in colormaps["plasma"](np.linspace(0, 0.8, count))]


def looks(lines: Sequence[tuple[Hashable, Hashable]]) -> list[dict[str, Any]]:
    """For lines given as (family, member): a hue for each family, and a shade and dashes for each of its members."""
    from matplotlib import colormaps
    from matplotlib.colors import to_rgb

    plain = colours(len(lines))
    families = list(dict.fromkeys(family for family, _ in lines))
    if len(families) == 1:
        return [{"color": colour} for colour in plain]
    hues: Sequence[Any] = COLOURS
    if len(families) > len(COLOURS):
        hues = list(colormaps["tab10"](np.arange(10)))
    everyone = list(dict.fromkeys(member for _, member in lines))
    found = []
    for family, member in lines:
        own = [each for its, each in lines if its == family]
        # While the dashes last, a value looks the same in every family.
        members = everyone if 1 < len(own) <= len(everyone) <= len(DASHES) else own
        number, place = families.index(family), members.index(member)
        colour = hues[number % len(hues)]
        if len(members) > 1:
            light = 0.35 - 0.7 * place / (len(members) - 1)
            colour = tuple((1 - abs(light)) * np.array(to_rgb(colour)) + max(light, 0))
        found.append({"color": colour, "linestyle": DASHES[(place + number // len(hues)) % len(DASHES)]})
    return found


def tidy(axes: "Axes", xlabel: str, ylabel: str) -> None:
    axes.set(xlabel=literal(xlabel), ylabel=wrapped(ylabel.replace(", ", ",\n", len(ylabel) > 40), 40), axisbelow=True)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.25)


def count_along_x(axes: "Axes") -> None:
    from matplotlib.ticker import MaxNLocator

    axes.xaxis.set_major_locator(MaxNLocator(5, integer=True, min_n_ticks=1, steps=[1, 2, 2.5, 5, 10]))
    axes.xaxis.set_major_formatter("{x:,.0f}")


def label_values(axis: "Axis", places: Iterable[float], values: Iterable[Any]) -> None:
    """Ticks at a parameter's values. Long ones slant, so as not to run together."""
    labels = [wrapped(spell(value), 20) for value in values]
    crowded = axis is axis.axes.xaxis and len(labels) * max(map(len, labels)) > 40
    slant: dict[str, Any] = {"rotation": 30, "ha": "right", "rotation_mode": "anchor"} if crowded else {}
    axis.set_ticks(list(places), labels, **slant)
    axis.set_ticks([], minor=True)


def legend(axes: "Axes", handles: Sequence["Artist"], labels: Sequence[str], beside: bool = False) -> None:
    if not any(labels):
        return
    place: dict[str, Any] = {"loc": "best"}
    if beside or len(labels) > MOST_INSIDE:
        place = {"loc": "upper left", "bbox_to_anchor": (1.01, 1), "borderaxespad": 0}
    if any(getattr(each, "is_dashed", bool)() for each in handles):
        place["handlelength"] = 3.2  # Enough to show the pattern.
    # Matplotlib would leave out a label that begins with an underscore.
    made = axes.legend(handles, ["-"] * len(labels), frameon=False, fontsize="small", labelspacing=0.35, **place)
    for text, label in zip(made.get_texts(), labels, strict=True):
        text.set_text(wrapped(label, 40 if place["loc"] == "best" else 26))


def colour_bar(axes: "Axes", painted: Any, quantity: str, extend: str = "neither") -> None:
    """It belongs to the axes, so it keeps to their side and height in any layout."""
    axes.figure.colorbar(painted, axes.inset_axes((1.04, 0, 0.045, 1)), label=wrapped(quantity, 40), extend=extend)


def caption(axes: "Axes", sentences: Iterable[str]) -> None:
    """Small print under the x label."""
    inches = axes.bbox.width / axes.figure.dpi
    axes.annotate(
        wrapped(" ".join(filter(None, sentences)), max(30, int(inches * CHARACTERS_PER_INCH))),
        (0, 0),
        (0, -6),
        xycoords=("axes fraction", axes.xaxis.label),
        textcoords="offset points",
        va="top",
        fontsize=8,
        color=NOTE,
        gid="caption",
    )


def statement(estimates: Sequence[Estimate], mark: str = "", pointwise: bool = False) -> str:
    """What the means are of, and what each band or bar is."""

    def runs(some: Iterable[Estimate]) -> str:
        counts = sorted({each.runs for each in some})
        return plural(counts[0], "run") if len(counts) == 1 else f"{counts[0]:,} to {counts[-1]:,} runs"

    if all(each.runs == 1 for each in estimates):
        return "One run each." if len(estimates) > 1 else "One run."
    kinds = {each.band: [other for other in estimates if other.band == each.band] for each in estimates if each.band}
    bands = [kind if len(kinds) == 1 else f"{kind} for {runs(some)}" for kind, some in kinds.items()]
    return f"Mean of {runs(estimates)}." + f" {mark}: {'pointwise ' * pointwise}{', '.join(bands)}." * bool(bands)


def key_to_crosses(stopped: Stopped) -> str:
    return f"×n marks n stopped runs{', which leave no mean' * (stopped == 'void')}."


def all_losses(estimates: Collection[Estimate], stopped: Stopped) -> str:
    return losses(sum(each.diverged for each in estimates), sum(each.failed for each in estimates), stopped)


def without_runaways(values: ArrayLike) -> tuple[float, float] | None:
    """The range of the ordinary values, if others are a thousand times the median and would flatten them."""
    values = np.asarray(values, dtype=np.float64)
    values = values[np.isfinite(values)]
    sizes = np.abs(values)
    if not len(values) or not 0 < 1000 * (median := np.quantile(sizes, 0.5, method="lower")) < sizes.max():
        return None
    ordinary = values[sizes <= 3 * median]
    return float(ordinary.min()), float(ordinary.max())


def show_range(axes: "Axes", low: float, high: float) -> None:
    margin = 0.08 * (high - low or abs(high) or 1)
    axes.set_ylim(low - margin, high + margin)
