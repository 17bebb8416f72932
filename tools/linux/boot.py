"""Boots a kernel under qemu, without disk or network, and reads its console."""

import platform
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from ..process import Failure, execute, output, run
from .build import Build
from .host import HERE, Arch

HACKBENCH = "/usr/bin/hackbench"
TIMEOUT_SECONDS = 600
FAULT = re.compile(r"Kernel panic|Oops|BUG:|kernel BUG|WARNING:|Call [Tt]race|alg: .*(fail|error)|self.?tests? failed")


def can_run_hackbench(arch: Arch) -> bool:
    """The guest gets the build machine's own binary."""
    return arch.machine == platform.machine()


def make_initramfs(work: Path, arch: Arch) -> Path:
    root = work / f"{arch.name}-root"
    (root / "proc").mkdir(parents=True, exist_ok=True)
    output("clang-22", f"--target={arch.machine}-linux-gnu", "-static", "-O1", HERE / "init.c", "-o", root / "init")
    if can_run_hackbench(arch):
        for file in [HACKBENCH, *re.findall(r"/\S+", output("ldd", HACKBENCH))]:
            copy = root / file.lstrip("/")
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(file, copy)
    archive = root.with_suffix(".cpio")
    names = "\n".join(str(path.relative_to(root)) for path in sorted(root.rglob("*")))
    run("cpio", "--quiet", "-oH", "newc", "-O", archive, cwd=root, stdin=names)
    return archive


@dataclass(frozen=True)
class Console:
    text: str

    def faults(self) -> list[str]:
        found = [line for line in self.text.splitlines() if FAULT.search(line)]
        return found if "init: finished" in self.text else [*found, "init did not finish"]

    def passed_self_tests(self) -> int:
        return len(re.findall(r"^selftest +: passed", self.text, re.MULTILINE))


@dataclass(frozen=True)
class Machine:
    initramfs: Path
    accelerator: str

    def boot(self, build: Build, log_name: str, init_command: str = "") -> Console:
        arch, log = build.arch, build.folder / log_name
        log.write_text("")
        command = [f"qemu-system-{arch.machine}", *arch.qemu_options, "-accel", self.accelerator, "-smp", "2"]
        command += ["-m", "512", "-nodefaults", "-nic", "none", "-display", "none", "-no-reboot"]
        command += ["-serial", f"file:{log}", "-kernel", str(build.folder / arch.image), "-initrd", str(self.initramfs)]
        command += ["-append", f"console={arch.console} panic=-1 -- {init_command}"]
        qemu = execute(command, limit_s=TIMEOUT_SECONDS)
        # After a timeout, the console shows that init did not finish.
        if qemu.status and not qemu.timed_out:
            raise Failure(f"qemu failed: {qemu.stderr.strip()}")
        return Console(log.read_text(errors="replace"))

    def hackbench_seconds(self, build: Build, options: str) -> float:
        console = self.boot(build, "hackbench.log", f"{HACKBENCH} --groups 2 --loops 100 {options}")
        seconds = re.search(r"^Time: ([\d.]+)", console.text, re.MULTILINE)
        if console.faults() or not seconds:
            raise Failure(f"hackbench failed: see {build.folder}/hackbench.log")
        return float(seconds[1])
