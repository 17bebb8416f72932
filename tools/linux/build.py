"""Unpacks the source, adds the lines of docs/kernel.md to it, and builds it. Every step can be resumed."""

import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from ..process import Failure, output
from .host import HERE, SOURCE_PACKAGE, Arch

# Otherwise the two kernels would differ in their banners.
FIXED_BANNER = [
    f"KBUILD_BUILD_{setting}" for setting in ("TIMESTAMP=1970-01-01", "VERSION=1", "USER=user", "HOST=host")
]
EXTRA_MAKEFILES = "include $(addprefix $(srctree)/, $(include-y))\n"


@dataclass(frozen=True)
class Build:
    arch: Arch
    folder: Path

    def diagnostics(self, pattern: str) -> set[str]:
        """The matching lines of the log, which spans all runs of make in this folder."""
        log = (self.folder / "build.log").read_text(errors="replace").replace(f"{self.folder.parent}/", "")
        return {line.replace(f"{SOURCE_PACKAGE}/", "") for line in log.splitlines() if re.search(pattern, line)}

    def cpu_seconds(self) -> dict[str, float]:
        """What timed-cc recorded for each object."""
        return {
            str(record.relative_to(self.folder).with_suffix("")): sum(map(float, record.read_text().split()))
            for record in sorted(self.folder.rglob("*.o.cpu"))
        }


def add_line(file: Path, line: str, before: str = "") -> None:
    text = file.read_text()
    if line not in text:
        position = text.rindex(before)
        file.write_text(text[:position] + line + text[position:])


def prepare_source(work: Path) -> None:
    source = work / SOURCE_PACKAGE
    if not source.exists():
        print(f"unpacking {SOURCE_PACKAGE}", flush=True)
        partial = work / "unpacking"
        partial.mkdir(parents=True, exist_ok=True)
        output("tar", "-xf", f"/usr/src/{SOURCE_PACKAGE}.tar.xz", "-C", partial, "--strip-components=1")
        partial.rename(source)
    shutil.copy2(HERE / "Kconfig.polly", source / "init")
    shutil.copy2(HERE / "Makefile.polly", source / "scripts")
    add_line(source / "init/Kconfig", 'source "init/Kconfig.polly"\n')
    add_line(source / "Makefile", "include $(srctree)/scripts/Makefile.polly\n", before=EXTRA_MAKEFILES)
    # Kbuild rebuilds when a command changes, so the wrapper's path must not depend on the checkout.
    if not (work / "timed-cc").exists():
        shutil.copy2(HERE / "timed-cc", work)


def build(work: Path, arch: Arch, plugin: Path | None, jobs: int) -> Build:
    source = work / SOURCE_PACKAGE
    folder = work / f"{arch.name}-{plugin.stem if plugin else 'plain'}"
    folder.mkdir(exist_ok=True)
    print(f"building {folder}", flush=True)
    # An internal error shows only among the missed remarks. Quoted source lines could pass for warnings.
    remarks = "-Rpass=polly" + (" -Rpass-missed=polly -fno-caret-diagnostics" if plugin else "")

    def make(log_name: str, *arguments: str) -> None:
        command = ["make", "-s", f"-j{jobs}", "-C", str(source), f"O={folder}", f"ARCH={arch.name}", "LLVM=-22"]
        command += [f"CC={work}/timed-cc clang-22", f"KCFLAGS={remarks}", *FIXED_BANNER]
        command += [f"POLLY_PLUGIN={plugin}"] if plugin else []
        with (folder / log_name).open("a") as log:
            if subprocess.run([*command, *arguments], stdout=log, stderr=log).returncode:
                raise Failure(f"make failed: see {log.name}")

    ours = (HERE / "common.config").read_text() + (HERE / f"{arch.name}.config").read_text()
    ours += "CONFIG_LLVM_POLLY=y\n" if plugin else ""
    wanted = folder / "wanted.config"
    tiny = "".join((source / "kernel/configs" / name).read_text() for name in ("tiny-base.config", "tiny.config"))
    wanted.write_text(tiny + ours)
    make("config.log", f"KCONFIG_ALLCONFIG={wanted}", "allnoconfig")
    # Kconfig silently drops an option whose probe or dependency fails.
    granted = (folder / ".config").read_text().splitlines()
    if dropped := [line for line in ours.splitlines() if line.endswith("=y") and line not in granted]:
        raise Failure(f"Kconfig refused {', '.join(dropped)} in {folder}")
    make("build.log", Path(arch.image).name)
    return Build(arch, folder)
