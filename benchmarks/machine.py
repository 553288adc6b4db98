"""The hardware and the versions, and the choice of a core."""

import os
import platform
import re
import shutil
import subprocess
from importlib import metadata
from pathlib import Path

from threadpoolctl import threadpool_limits

PACKAGES = ("gluerl", "numba", "numpy", "scipy", "pyarrow", "gymnasium", "jax", "RlGlue-andnp")


def description() -> str:
    versions = [f"Python {platform.python_version()}"]
    versions += [f"{name} {found.version}" for name in PACKAGES for found in [*metadata.distributions(name=name)][:1]]
    if shutil.which("cc"):
        versions.append(subprocess.check_output(["cc", "--version"], text=True).splitlines()[0])
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 2**30
    hardware = f"{_processor()}, {os.cpu_count()} cores, {memory:.0f} GB, {platform.system()}"
    return f"{hardware}; load {os.getloadavg()[0]:.1f} at the start. {', '.join(versions)}."


def _processor() -> str:
    info = Path("/proc/cpuinfo")
    fields = dict(re.findall(r"^(.+?)\s*: (.+)$", info.read_text(), re.MULTILINE)) if info.exists() else {}
    return f"{fields['model name']} (family {fields['cpu family']})" if "cpu family" in fields else platform.machine()


def keep_to_one_core() -> None:
    """Pin this thread, and the threads and processes that it starts from now on."""
    threadpool_limits(1)  # BLAS has started its threads already, and their spinning would count as CPU time.
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    else:
        print("This system cannot keep a process to one core.\n")


def megabytes(maxrss: int) -> float:
    """`getrusage` counts bytes on macOS, and kilobytes on Linux."""
    return maxrss / (2**20 if platform.system() == "Darwin" else 2**10)
