"""The settings of a sweep: what tells them apart, and a table of their scores."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

from gluerl.experiments.statistics.alignment import scores
from gluerl.experiments.statistics.intervals import Stopped, estimate
from gluerl.experiments.statistics.metrics import Unit
from gluerl.experiments.sweeps.results import Results

if TYPE_CHECKING:
    import pyarrow as pa

Setting: TypeAlias = Mapping[str, Any]

PLUGINS = "agent", "environment"
FIELDS = "mean", "low", "high", "band", "runs", "diverged", "failed"
SYMBOLS = {"alpha": "α", "beta": "β", "gamma": "γ", "epsilon": "ε", "lambda_": "λ"}


def settings_of(results: Results) -> list[dict[str, Any]]:
    """The agent, environment and parameters of each setting."""
    return list(results.settings.drop_columns("setting").to_pylist())


def varying(settings: Sequence[Setting]) -> list[str]:
    """The columns that tell the settings apart. A parameter that only some agents have does not, by itself."""

    def values(column: str) -> set[Any]:
        return {setting[column] for setting in settings}

    def differs(column: str) -> bool:
        pairs = {(setting["agent"], setting["environment"], setting[column]) for setting in settings}
        return len(values(column) - {None}) > 1 or len(pairs) > len({pair[:2] for pair in pairs})

    return [column for column in settings[0] if differs(column)]


def symbol(column: str) -> str:
    return SYMBOLS.get(column, column)


def spell(value: Any) -> str:
    return f"{value:.6g}" if isinstance(value, float) else "default" if value is None else str(value)


def name(setting: Setting, columns: Iterable[str]) -> str:
    """Such as "Sarsa, α = 0.1"."""
    given = [column for column in columns if setting[column] is not None]
    return ", ".join(setting[each] if each in PLUGINS else f"{symbol(each)} = {spell(setting[each])}" for each in given)


def summary_table(
    results: Results,
    metric: str | None = None,
    *,
    first: int | None = None,
    last: int | None = None,
    by: Unit | None = None,
    level: float = 0.95,
    stopped: Stopped = "void",
) -> "pa.Table":
    """`results.settings`, and the `mean`, `low`, `high`, `band`, `runs`, `diverged` and `failed` of their `scores`.

    A column whose name a parameter has taken begins with `score_`.
    """
    import pyarrow as pa

    samples = scores(results, metric, first=first, last=last, by=by).by_setting()
    estimates = [estimate(sample, level=level, stopped=stopped) for sample in samples]
    table = results.settings
    for column in FIELDS:
        title = f"score_{column}" if column in results.parameters else column
        table = table.append_column(title, pa.array([getattr(each, column) for each in estimates]))
    return table
