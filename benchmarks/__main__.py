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
}


def parser() -> argparse.ArgumentParser:
    listing = "sections:\n" + "\n".join(f"  {name:<17}{text}" for name, text in SECTIONS.items())
    parser = argparse.ArgumentParser(
        "python -m benchmarks", description=__doc__, epilog=listing, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("sections", nargs="*", metavar="SECTION", help="which to run; the default is all")
    parser.add_argument("--quick", action="store_true", help="a smoke run: few cases, small jobs, one round")
    parser.add_argument("--seed", type=int, default=0, help="draws the random rows of `sizes`")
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
