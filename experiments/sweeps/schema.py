"""What a result file holds: its columns, and the header that says which study they belong to."""

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, replace
from typing import TYPE_CHECKING, Any, NamedTuple

from gluerl.errors import StorageError

if TYPE_CHECKING:
    import pyarrow as pa

FORMAT = 1
HEADER_KEY = b"gluerl"

IDENTITY = {"setting": "string", "agent": "string", "environment": "string"}
OUTCOME = {
    "seed": "int64",
    "status": "string",
    "error": "string",
    "error_step": "int64",
    "steps": "int64",
    "episodes": "int64",
    "total_reward": "float64",
    "episodic": "bool",
    "speed": "string",
}
CURVES = {
    "episode_lengths": "int64",
    "episode_returns": "float64",
    "episode_truncated": "bool",
    "window_lengths": "int64",
    "window_rewards": "float64",
    "measurement_steps": "int64",
    "measurement_episodes": "int64",
}
RESERVED = {*IDENTITY, *OUTCOME, *CURVES}
STATUSES = "ok", "diverged", "failed"
WIDTHS = {"bool": 1, "int64": 1, "float64": 2, "string": 3}


class ResultsError(StorageError, ValueError):
    """Results cannot be read, written or added to."""


class ResultsWarning(UserWarning):
    """A result file is damaged. The others are unaffected."""


@dataclass(frozen=True)
class Budget:
    """What every run of a study is given. The fields are `run`'s."""

    steps: int | None = None
    episodes: int | None = None
    max_episode_steps: int | None = None
    window: int | None = None
    every_steps: int | list[int] | None = None
    every_episodes: int | list[int] | None = None


class Parameter(NamedTuple):
    role: str
    name: str
    type: str


@dataclass(frozen=True)
class Header:
    version: str
    python: str
    budget: Budget
    measurements: list[str]
    parameters: dict[str, Parameter] = field(default_factory=dict)
    """By the name of the column."""
    code: dict[str, str] = field(default_factory=dict)
    """The fingerprint of each plug-in, measurement and parameter value that has code in it."""

    def encode(self) -> dict[bytes, str]:
        return {HEADER_KEY: json.dumps({"format": FORMAT, **asdict(self)})}

    @classmethod
    def decode(cls, metadata: dict[bytes, bytes], file: object) -> "Header":
        fields = json.loads(metadata[HEADER_KEY])
        if (found := fields.pop("format")) != FORMAT:
            raise ResultsError(f"{file} has format {found}, and this GlueRL reads format {FORMAT}. Upgrade GlueRL.")
        parameters = {column: Parameter(*each) for column, each in fields["parameters"].items()}
        return cls(**fields | {"budget": Budget(**fields["budget"]), "parameters": parameters})

    def difference(self, new: "Header") -> str | None:
        """Why runs under the two headers must not be mixed, if they must not."""
        before: dict[str, Any] = {"GlueRL": self.version, "Python": self.python, **vars(self.budget)}
        after: dict[str, Any] = {"GlueRL": new.version, "Python": new.python, **vars(new.budget)}
        before["measure"], after["measure"] = sorted(self.measurements), sorted(new.measurements)
        for name, value in before.items():
            if after[name] != value:
                return f"{name} was {value} and is now {after[name]}"
        for name, fingerprint in new.code.items():
            if self.code.get(name, fingerprint) != fingerprint:
                return f"the code of {name}, or a value that it uses, has changed"
        return None

    def curves(self) -> dict[str, str]:
        """The columns that hold a list for each run, with the types of their items."""
        columns = dict(CURVES)
        for name in self.measurements:
            columns |= {name: "float64", shape_column(name): "int64"}
        return columns

    def scalars(self) -> "pa.Schema":
        import pyarrow as pa

        columns = IDENTITY | {column: each.type for column, each in self.parameters.items()} | OUTCOME
        return pa.schema([(name, pa.type_for_alias(kind)) for name, kind in columns.items()])


def shape_column(measurement: str) -> str:
    return f"{measurement}_shape"


def widest(kinds: Iterable[str]) -> str:
    """The column type that holds values of all these types."""
    kinds = set(kinds)
    return kinds.pop() if len(kinds) == 1 else "float64" if kinds == {"int64", "float64"} else "string"


def merged(headers: dict[str, Header]) -> Header:
    """One header for the files of a folder, which must be of one study."""
    first = next(iter(headers.values()))
    whole = replace(first, parameters={}, code={})
    for file, header in headers.items():
        if difference := whole.difference(header):
            raise ResultsError(f"{file} is of another study than the files before it: {difference}. Move it away.")
        whole.code.update(header.code)
        for column, parameter in header.parameters.items():
            known = whole.parameters.get(column, parameter)
            whole.parameters[column] = parameter._replace(type=widest([known.type, parameter.type]))
    return whole
