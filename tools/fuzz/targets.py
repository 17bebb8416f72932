"""Several x86 targets in one file: which ones can run here, and whether the baseline's code keeps to the baseline."""

import platform
import re
from functools import cache
from pathlib import Path

from .. import cpu
from .faults import COMPILE_LIMIT_S, Faulty, run

BASELINE = "arch=x86-64"
# With the flags of /proc/cpuinfo that each needs.
TARGETS = {
    "arch=x86-64-v2": "sse4_2 popcnt",
    "avx": "avx",
    "avx2,fma": "avx2 fma",
    "arch=x86-64-v3": "avx2 fma bmi2 movbe",
    "arch=x86-64-v4": "avx512f avx512bw avx512dq avx512vl",
}
# What compilers use of AVX, BMI and SSE3 to SSE4.2.
NEWER = re.compile(
    r"^ *\w+:\t(v\w+|s[ah][lr]x|rorx|mulx|andn|bzhi|bls\w+|lzcnt|popcnt|movbe|movddup|pcmp..q|pmulld|pmov[sz]x\w+"
    r"|pm(?:in|ax)(?:.d|sb|uw)|p?blend\w+|ptest|pshufb|palignr|p(?:ins|ext)r[bdq]|insertps|round[ps][sd])\b",
    re.MULTILINE,
)


@cache
def host_targets() -> tuple[str, ...]:
    if platform.machine() != "x86_64":
        return ()
    flags = cpu.features()
    return tuple(target for target, needs in TARGETS.items() if flags.issuperset(needs.split()))


def check_baseline(functions: list[str], folder: Path, binary: str) -> None:
    """Follows the references from `functions`; each function of the object file must have its own section."""
    listing = run(["objdump", "-dr", "--no-show-raw-insn", binary], folder, COMPILE_LIMIT_S, "objdump").stdout
    _, *parts = re.split(r"^Disassembly of section \.text\.(?:unlikely\.)?(\S+):$", listing, flags=re.MULTILINE)
    code = dict(zip(parts[::2], parts[1::2], strict=True))
    reached = [name for name in functions if name in code]
    for name in reached:
        if found := NEWER.search(code[name]):
            raise Faulty("instruction beyond the target", f"{found[1]} in {name}, which baseline code reaches")
        referenced = re.findall(r"R_X86_64_\w+\s+(?:\.text\.(?:unlikely\.)?)?([^\s+-]+)", code[name])
        reached += [other for other in dict.fromkeys(referenced) if other in code and other not in reached]
