"""Times GlueRL beside its peers, and prints Markdown. Run it on an idle machine."""

import argparse
import importlib
import multiprocessing
import sys
import time

from benchmarks import machine
from benchmarks.timing import Bench

SECTIONS = {
    "targets": "each speed target, met or not, beside C, JAX and NumPy on other glues",
    "sizes": "Sarsa(lambda) beside C, over tilings, dimensions, actions, lambda and weights",
    "agents": "every agent through each way in",
    "environments": "every environment through each way in",
    "features": "every feature map through each way in, and as a matrix",
    "settings": "how a step's cost depends on lambda, n, the weights and the episode's length",
    "start": "first compilation, warm start, the command line, a study, and memory",
    "gymnasium": "Gymnasium's environments, with our agents and alone",
    "sockets": "separate programs, beside bare round trips and the classic ones",
    "sweeps": "sweeps beside bare runs, on one core and two, and with many tiny runs",
    "lspi": "an iteration of LSPI, beside NumPy",
    "reading": "reading transitions, beside PyArrow",
    "value-iteration": "a million states, beside bare sparse products",
    "recognizers": "many recognizers against one, and least squares on 50,000 features",
}


def parser() -> argparse.ArgumentParser:
    listing = "sections:\n" + "\n".join(f"  {name:<17}{text}" for name, text in SECTIONS.items())
    parser = argparse.ArgumentParser(
        "python -m benchmarks", description=__doc__, epilog=listing, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("sections", nargs="*", metavar="SECTION", help="which to run; the default is all")
    parser.add_argument("--quick", action="store_true", help="a smoke run: few cases, small jobs, one round")
    parser.add_argument("--seed", type=int, default=0, help="draws the random rows of `sizes`")
    parser.add_argument("--only", default="", metavar="TEXT", help="only agents, environments and features so named")
    parser.add_argument("--original", metavar="RL_GLUE", help="the original C server, to add its rows to `sockets`")
    return parser


def report(name: str, bench: Bench) -> None:
    sys.stdout.reconfigure(line_buffering=True)
    importlib.import_module(f"benchmarks.sections.{name.replace('-', '_')}").report(bench)


def main() -> None:
    options = vars(parser().parse_args())
    names, bench = options.pop("sections") or list(SECTIONS), Bench(**options)
    if unknown := [name for name in names if name not in SECTIONS]:
        parser().error(f"there is no section {unknown[0]!r}; choose from {', '.join(SECTIONS)}")
    print(f"# Benchmarks\n\n{machine.description()}\n\n{bench.description()}\n")
    failed = []
    for name in names:
        print(f"## {name}\n", flush=True)
        began = time.perf_counter()
        # A process each, so that no section inherits another's memory, threads or choice of cores.
        process = multiprocessing.Process(target=report, args=(name, bench))
        process.start()
        process.join()
        if process.exitcode:
            failed.append(name)
        print(f"This section {'failed after' if process.exitcode else 'took'} {time.perf_counter() - began:.0f} s.\n")
    if failed:
        sys.exit(f"These sections failed: {', '.join(failed)}.")


if __name__ == "__main__":
    main()
