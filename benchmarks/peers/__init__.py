"""Other programs that do the same jobs."""

import shutil
from importlib.util import find_spec

EXTRA = 'install it with `pip install -e ".[benchmark]"`'
MODULES = {
    "JAX": ("jax", EXTRA),
    "Gymnasium": ("gymnasium", EXTRA),
    "andnp's glue": ("rlglue", EXTRA),
    "the Coursera glue": ("RLGlue", "put a copy of github.com/andnp/coursera-rl-glue on PYTHONPATH"),
}


def absence(peer: str) -> str | None:
    """Why a peer cannot run here, if it cannot."""
    if peer == "C":
        return None if shutil.which("cc") else "there is no `cc` on the PATH"
    module, repair = MODULES[peer]
    return None if find_spec(module) else f"`{module}` cannot be imported; {repair}"


def present(*peers: str) -> set[str]:
    """Those that can run. It says which are left out."""
    for peer in filter(absence, peers):
        print(f"**Left out: {peer}**, since {absence(peer)}.\n")
    return {peer for peer in peers if not absence(peer)}
