"""Compares the machine code and symbols of two builds."""

from .. import objects
from ..objects import instructions, symbols
from .build import Build

# Whole objects, so this overestimates what hackbench runs.
HACKBENCH_OBJECTS = (
    *("kernel/sched/*.o", "kernel/locking/*.o", "kernel/rcu/*.o", "kernel/fork.o", "kernel/exit.o"),
    *("kernel/entry/*.o", "arch/x86/entry/*.o", "arch/arm64/kernel/entry*.o", "arch/arm64/kernel/syscall.o"),
    *("arch/*/kernel/process*.o", "fs/pipe.o", "fs/read_write.o", "fs/file.o", "fs/select.o"),
    *("net/socket.o", "net/unix/*.o", "net/core/sock.o", "net/core/skbuff.o", "net/core/datagram.o", "net/core/scm.o"),
    *("lib/iov_iter.o", "lib/rbtree.o", "lib/find_bit.o", "lib/bitmap.o", "mm/slub.o", "mm/page_alloc.o"),
)


def text_bytes(build: Build) -> int:
    """Measured before the final link, whose alignment would hide small changes."""
    return objects.text_bytes([build.folder / "vmlinux.o"])


def new_undefined_symbols(plain: Build, flagged: Build) -> list[str]:
    """By object: the link alone would miss a new call of a function that the kernel happens to define."""
    found = []
    for name in [*flagged.cpu_seconds(), "vmlinux.o"]:
        before, after = plain.folder / name, flagged.folder / name
        if before.exists() and after.exists() and before.read_bytes() != after.read_bytes():
            new = symbols("--undefined-only", [after]) - symbols("--undefined-only", [before])
            found += [f"{name}: {symbol}" for symbol in sorted(new)]
    return found


def changed_functions(plain: Build, flagged: Build) -> set[str]:
    before, after = instructions(plain.folder / "vmlinux.o"), instructions(flagged.folder / "vmlinux.o")
    return {name for name in before.keys() | after.keys() if before.get(name) != after.get(name)}


def hackbench_symbols(build: Build) -> set[str]:
    return symbols("--defined-only", [path for pattern in HACKBENCH_OBJECTS for path in build.folder.glob(pattern)])
