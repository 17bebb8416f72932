"""The architectures, and what the build machine needs for them."""

import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

from ..process import Failure, execute

HERE = Path(__file__).resolve().parent
SOURCE_PACKAGE = "linux-source-6.12"
PACKAGES = (
    *(SOURCE_PACKAGE, "clang-22", "lld-22", "llvm-22", "build-essential"),
    *("bc", "bison", "cpio", "flex", "libelf-dev", "rt-tests", "xz-utils"),
)


@dataclass(frozen=True)
class Arch:
    name: str  # as in `make ARCH=`
    machine: str  # as in `uname -m`
    image: str
    console: str
    qemu_options: tuple[str, ...]
    packages: tuple[str, ...]


ARCHS = {
    arch.name: arch
    for arch in (
        Arch(
            name="x86_64",
            machine="x86_64",
            image="arch/x86/boot/bzImage",
            console="ttyS0",
            qemu_options=("-machine", "pc"),
            packages=("qemu-system-x86",),
        ),
        Arch(
            name="arm64",
            machine="aarch64",
            image="arch/arm64/boot/Image",
            console="ttyAMA0",
            qemu_options=("-machine", "virt", "-cpu", "cortex-a57"),
            packages=("qemu-system-arm", "gcc-aarch64-linux-gnu", "libc6-dev-arm64-cross"),
        ),
    )
}


def is_installed(package: str) -> bool:
    query = ["dpkg-query", "-W", "-f", "${db:Status-Status}", package]
    return execute(query).stdout.startswith("installed")


def install_packages(archs: list[Arch]) -> None:
    wanted = [*PACKAGES, *(package for arch in archs for package in arch.packages)]
    if missing := [package for package in wanted if not is_installed(package)]:
        print("installing", *missing, flush=True)
        apt = [*(["sudo"] if os.geteuid() else []), "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]
        # In the foreground, since sudo may ask for a password.
        subprocess.run([*apt, "update"])  # One unreachable source need not stop the install.
        install = [*apt, "install", "-y", "--no-install-recommends", *missing]
        if subprocess.run(install, stdout=subprocess.DEVNULL).returncode:
            raise Failure(f"cannot install {' '.join(missing)}")
