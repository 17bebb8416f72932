"""Makes OpenBLAS use one thread and this CPU's kernels; on a CPU it does not know it picks slow ones."""

import ctypes.util
import os
import sys

from . import cpu
from .process import Failure, execute

# Widest first: the CPU flags of a level, and the cores that use them. The first core is the one to force.
LEVELS = [
    ({"avx512f", "avx512vl", "avx512bw", "avx512dq"}, ["SkylakeX", "Cooperlake", "SapphireRapids"]),
    ({"avx2", "fma"}, ["Haswell", "Zen", "Excavator"]),
    ({"avx"}, ["Sandybridge", "Bulldozer", "Piledriver", "Steamroller"]),
]
PROBE = """import ctypes, sys
name = ctypes.CDLL(sys.argv[1]).openblas_get_corename
name.restype = ctypes.c_char_p
print(name().decode())"""


def core_name(library: str) -> str:
    # The choice is made when the library loads, so each question needs a new process.
    done = execute([sys.executable, "-c", PROBE, library])
    if done.status:
        raise Failure(f"cannot load {library}")
    return done.stdout.strip()


def configure() -> str:
    """Sets the environment that the programs inherit, and returns the name of the kernels in use."""
    library = ctypes.util.find_library("openblas")
    if not library:
        raise Failure("OpenBLAS is not installed (libopenblas-dev)")
    os.environ.pop("OPENBLAS_CORETYPE", None)
    os.environ.pop("OPENBLAS_L2_SIZE", None)
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    flags = cpu.features()
    fit = next((cores for needed, cores in LEVELS if needed <= flags), None)
    picked = core_name(library)
    if fit is None or picked.lower() in map(str.lower, fit):
        return picked
    os.environ["OPENBLAS_CORETYPE"] = fit[0]
    forced = core_name(library)
    if forced.lower() not in map(str.lower, fit):
        raise Failure(f"OpenBLAS uses {forced} kernels and cannot be switched to {fit[0]}")
    return f"{forced} (forced; it picked {picked})"
