"""One kind of plug-in through every door: the table that `agents`, `environments` and `features` print."""

from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial

from loky import cpu_count

from benchmarks import peers
from benchmarks.catalogue import CASES, Case, lacking
from benchmarks.doors import AS_GYMNASIUM, DOORS, EPISODE, ON_GYMNASIUM, SEEDS, Door
from benchmarks.machine import keep_to_one_core
from benchmarks.tables import fallback, figure, nanoseconds, table
from benchmarks.timing import Bench

SECONDS, ROUNDS = 0.03, 3
KEY = (
    "CPU nanoseconds a step on one core, of which up to about a sixth is the cost of starting. Episodes are cut off "
    "at {episode:,} steps. A speed in bold is not the one that its column should have. The sweep has {seeds} runs and "
    "one worker. Over sockets, both plug-ins are clients in threads. The ratio is of `run`'s time to that of {first}. "
    "These runs are short, so those of `rl_step` and of two plain plug-ins may end before anything is compiled."
)


def doors_for(kind: str, case: Case) -> dict[str, Door]:
    if peers.absence("Gymnasium") or not case.gymnasium:
        return DOORS
    return DOORS | {"Gymnasium": AS_GYMNASIUM if kind == "environments" else ON_GYMNASIUM}


def fill_cache(kind: str, label: str) -> None:
    case = CASES[kind][label]
    for door in doors_for(kind, case).values():
        door.take(case, 2)


def cells(bench: Bench, kind: str, label: str) -> list[str]:
    case, first = CASES[kind][label], next(iter(CASES[kind].values()))
    doors = doors_for(kind, case)
    works = {name: partial(door.take, case) for name, door in doors.items()}
    works["first"] = partial(DOORS["`run`"].take, first)
    measured = bench.compare({name: bench.sized(work, SECONDS) for name, work in works.items()}, ROUNDS)
    shown = {name: nanoseconds(measured[name]) + fallback(measured[name], door.speed) for name, door in doors.items()}
    ratio = measured["`run`"].cost_over(measured["first"])
    return [*(shown.get(name, "") for name in (*DOORS, "Gymnasium")), figure(ratio)]


def survey(bench: Bench, kind: str, caption: str, more: dict[str, Callable[[Case], str]] | None = None) -> None:
    """`more` adds columns. The section fails, after its table, if something exported has no case."""
    more = more or {}
    peers.present("Gymnasium")
    labels = [label for label in CASES[kind] if bench.only.lower() in label.lower()]
    labels = bench.pick(labels, labels[:1])
    if not labels:
        print(f"No case has {bench.only!r} in its name.\n")
        return
    with ProcessPoolExecutor(cpu_count()) as pool:  # Compiling takes most of the time, so all the cores share it.
        list(pool.map(partial(fill_cache, kind), labels))
    keep_to_one_core()
    table(
        f"{caption}\n\n{KEY.format(episode=EPISODE, seeds=SEEDS, first=next(iter(CASES[kind])))}",
        ["Case", *more, *DOORS, "Gymnasium", "Ratio"],
        (
            [label, *(column(CASES[kind][label]) for column in more.values()), *cells(bench, kind, label)]
            for label in labels
        ),
    )
    if missing := lacking(kind):
        raise SystemExit(f"Not measured: {', '.join(missing)}. Give each a case in benchmarks/catalogue.py.")
