"""The main job's speed and memory, beside hand-written C. Run it on an idle machine: `make benchmark`."""

import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from plugins import ArrayCar, OwnSarsa, PlainCar, TupleCar

from gluerl import run
from gluerl.agents import ActionSet, RecognizerModel, SarsaLambda, TileCoding
from gluerl.environments import MountainCar, PuddleWorld

HERE = Path(__file__).parent
ROUNDS = 7
STEPS, RUNS = 1_000_000, 3  # As the C program does.


def sarsa(cls: type = SarsaLambda, tilings: int = 8, tiles: int = 8, lambda_: float = 0.9) -> object:
    return cls(TileCoding(tilings, tiles), alpha=0.5 / tilings, lambda_=lambda_, epsilon=0.0, traces="replacing")


def rate(agent: object, environment: object, steps: int = STEPS, **options: bool) -> float:
    """Steps a second, through `run`, with initialisation and records."""
    began = time.perf_counter()
    for seed in range(RUNS):
        run(agent, environment, steps=steps, seed=seed, progress=False, **options)
    return RUNS * steps / (time.perf_counter() - began)


def c_program(folder: Path, tilings: int = 8, tiles: int = 8, lambda_: float = 0.9) -> Path:
    program = folder / f"sarsa_{tilings}_{tiles}_{lambda_}"
    sizes = [f"-DTILINGS={tilings}", f"-DTILES={tiles}", f"-DLAMBDA={lambda_}"]
    subprocess.run(
        ["cc", "-O3", "-march=native", *sizes, HERE / "sarsa_mountain_car.c", "-lm", "-o", program], check=True
    )
    return program


def c_rate(program: Path) -> float:
    return float(subprocess.check_output([program]).split()[0])


def side_by_side(folder: Path) -> None:
    """Each round times every case once, so that the machine's moods fall on all alike."""
    standard = c_program(folder)
    cases = {
        "C": lambda: c_rate(standard),
        "built-ins": lambda: rate(sarsa(), MountainCar()),
        "own @compiled environment, tuples": lambda: rate(sarsa(), TupleCar()),
        "own @compiled environment, arrays": lambda: rate(sarsa(), ArrayCar()),
        "own @compiled agent on LinearLearner": lambda: rate(OwnSarsa(), MountainCar()),
        "plain environment": lambda: rate(sarsa(), PlainCar(), 100_000),
        "compile=False": lambda: rate(sarsa(), MountainCar(), 5_000, compile=False),
    }
    for sizes in [(8, 8, 0.0), (8, 8, 0.99), (4, 6, 0.9), (10, 12, 0.9), (32, 8, 0.9)]:
        program = c_program(folder, *sizes)
        cases[f"C {sizes}"] = lambda program=program: c_rate(program)
        cases[f"built-ins {sizes}"] = lambda sizes=sizes: rate(sarsa(SarsaLambda, *sizes), MountainCar())
    rounds = [{name: case() for name, case in cases.items()} for _ in range(1 + ROUNDS)][1:]  # The first compiles.
    print("Sarsa on Mountain Car (tilings, tiles, lambda)   steps/s   against C")
    for name in cases:
        peer = "C" + name[name.index(" (") :] if "(" in name else "C"
        speed, ratio = (statistics.median(r[name] / (r[peer] if p else 1) for r in rounds) for p in (False, True))
        print(f"{name:<44}{speed:>12,.0f}{ratio:>11.3f}")


def recognizer() -> None:
    model = RecognizerModel(ActionSet([0, 1, 2, 3]), TileCoding(4, 3.25))
    rate(model, PuddleWorld(), 10)
    print(f"25.6M steps of the stabilised learner: {25.6e6 / rate(model, PuddleWorld(), 25_600_000):.2f} s")


def process(code: str, cache: Path) -> tuple[float, str]:
    imports = "from gluerl import *; from gluerl.agents import *; from gluerl.environments import *; import resource\n"
    began = time.perf_counter()
    output = subprocess.check_output(
        [sys.executable, "-c", imports + code], env=os.environ | {"GLUERL_CACHE": str(cache)}
    )
    return time.perf_counter() - began, output.decode().strip()


def start_up_and_memory(cache: Path) -> None:
    first_step = "assert run(SarsaLambda(), MountainCar(), steps=1).speed == 'compiled'"
    cold, *warm = (process(first_step, cache)[0] for _ in range(1 + ROUNDS))
    print(f"A whole process that takes one compiled step: {cold:.2f} s at first, then {statistics.median(warm):.2f} s")
    for steps in (1, 100_000, 100_000_000):  # The first compiles.
        peak = f"print(resource.getrusage({resource.RUSAGE_SELF}).ru_maxrss // 1024)"
        _, megabytes = process(f"run(RecognizerModel(ActionSet([0])), PuddleWorld(), steps={steps}); {peak}", cache)
        if steps > 1:
            print(f"Peak memory over {steps:,} steps: {megabytes} MB")


def study(cache: Path) -> None:
    seconds, _ = process(f"from gluerl.experiments.studies.recognizers import main, Path; main(Path('{cache}'))", cache)
    print(f"The recognizer study, on all cores, from an empty cache: {seconds:.1f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        study(Path(scratch, "study"))
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
        start_up_and_memory(Path(scratch, "start"))
        side_by_side(Path(scratch))
        recognizer()
