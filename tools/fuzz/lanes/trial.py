"""Builds one seed's kernels with and without the plugin, and compares what each call leaves."""

import platform
import re
import shutil
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from random import Random

from ...compilers import COMPILERS, plugin_flags
from ..faults import Workspace, check_remarks
from ..targets import host_targets
from . import loops, tables

KERNELS = 8
DRIVER = Path(__file__).with_name("driver.c")
CROSS = ["--target=aarch64-linux-gnu", "-fuse-ld=lld", "-static"]


@dataclass
class Verdict:
    optimized: int = 0
    features: Counter[str] = field(default_factory=Counter)
    faults: list[str] = field(default_factory=list)


def _machine(rng: Random) -> tuple[list[str], list[str]]:
    """Compiler flags, and what a program is run with."""
    if rng.random() < 0.1 and platform.machine() == "x86_64" and shutil.which("qemu-aarch64"):
        return CROSS, ["qemu-aarch64"]
    levels = [f"-m{target}" for target in host_targets() if target.startswith("arch=")]
    return rng.choice([[], *([level] for level in levels[-2:])]), []


def _faults(plain: str, subject: str, has_errno: bool) -> list[str]:
    """A line names a call, and then has a digest of all memory, errno and the exceptions."""
    faults = []
    for before, after in zip(plain.splitlines(), subject.splitlines(), strict=True):
        (call, digest, errno, raised), (_, new_digest, new_errno, new_raised) = before.split(), after.split()
        if digest != new_digest or (has_errno and errno != new_errno):
            faults.append(f"{call}: {'errno' if digest == new_digest else 'the output'} changed")
        elif int(new_raised) & ~int(raised):
            faults.append(f"{call}: a new floating-point exception")
    return faults[:1]


def judge(seed: int, plugin: Path, work: Workspace) -> Verdict:
    rng = Random(seed)
    number = rng.choice(["float", "double"])
    kernels = [(tables.kernel if rng.random() < 0.15 else loops.kernel)(rng, f"k{index}") for index in range(KERNELS)]
    (work.folder / "kernels.c").write_text(loops.PRELUDE + "\n".join(kernels))
    shutil.copy(DRIVER, work.folder)
    machine, launcher = _machine(rng)
    compiler = [COMPILERS[".c"], "-w", f"-DT={number}", *machine]
    flags = [rng.choice(["-O2", "-O3"]), rng.choice(["-ffp-contract=off", "-ffp-contract=on"]), "-fno-vectorize"]
    flags += ["-fno-slp-vectorize"] * (rng.random() < 0.7) + ["-g"] * (rng.random() < 0.2)
    flags += ["-fno-math-errno"] * (rng.random() < 0.2) + ["-fno-strict-aliasing"] * (rng.random() < 0.2)
    options = ["-polly", "-polly-trace", "-polly-process-unprofitable"][: rng.choice([2, 3])]
    options += ["-polly-lanes=always"] * (rng.random() < 0.7)
    ours = [*plugin_flags(plugin, options), "-Rpass=polly", "-Rpass-missed=polly", "-fverify-intermediate-code"]
    work.run("the driver", *compiler, "-O1", "-c", "driver.c")
    work.run("the plain build", *compiler, *flags, "kernels.c", "driver.o", "-lm", "-o", "plain")
    build = work.run("the build", *compiler, *flags, *ours, "kernels.c", "driver.o", "-lm", "-o", "subject")
    check_remarks(build)
    plain, subject = (work.run(name, *launcher, f"./{name}") for name in ("plain", "subject"))
    said = re.findall(
        r"optimized loop nest: (ran \d+ .* in lanes.*|split its range|rolled|recovered).* \[", build.stderr
    )
    features = Counter(feature for remark in said for feature in remark.split("; "))
    optimized = len(set(re.findall(r"polly: (?:optimized|straightened) (\w+)", subject.stderr)))
    return Verdict(optimized, features, _faults(plain.stdout, subject.stdout, "-fno-math-errno" not in flags))
