"""Compares the machine code and symbols of two builds."""

import re
from collections import defaultdict

from .. import objects
from ..objects import disassemble, symbols
from .build import Build

# Whole objects, so this overestimates what hackbench runs.
HACKBENCH_OBJECTS = (
    *("kernel/sched/*.o", "kernel/locking/*.o", "kernel/rcu/*.o", "kernel/fork.o", "kernel/exit.o"),
    *("kernel/entry/*.o", "arch/x86/entry/*.o", "arch/arm64/kernel/entry*.o", "arch/arm64/kernel/syscall.o"),
    *("arch/*/kernel/process*.o", "fs/pipe.o", "fs/read_write.o", "fs/file.o", "fs/select.o"),
    *("net/socket.o", "net/unix/*.o", "net/core/sock.o", "net/core/skbuff.o", "net/core/datagram.o", "net/core/scm.o"),
    *("lib/iov_iter.o", "lib/rbtree.o", "lib/find_bit.o", "lib/bitmap.o", "mm/slub.o", "mm/page_alloc.o"),
)
# What moves when other code changes size.
LAYOUT = re.compile(
    r"""\.llvm\.\d+                  # ThinLTO's hash of a module
      | ^\s*[0-9a-f]+:(?=\s+R_)      # the place of a relocation
      | (?<=\s)\.[\w.]+([+-]0x\w+)?$ # its target, if an offset in a section
      | 0x[0-9a-f]+\ (?=<)           # the address of a branch target, whose name follows
      | (?<=adrp)\s.*<.*             # a page address
      | \s(\#|//)\ .*                # comments
    """,
    re.VERBOSE,
)
PADDING = re.compile(r"\s*(nop|int3|\.\.\.|$)")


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


def functions(build: Build) -> dict[str, list[str]]:
    """The instructions under each name, free of layout. Static functions of one name share an entry."""
    bodies: dict[str, list[str]] = defaultdict(list)
    for name, lines in disassemble(build.folder / "vmlinux.o", "--no-show-raw-insn", "--no-leading-addr"):
        bodies[LAYOUT.sub("", name)] += [LAYOUT.sub("", line) for line in lines if not PADDING.match(line)]
    return bodies


def changed_functions(plain: Build, flagged: Build) -> set[str]:
    before, after = functions(plain), functions(flagged)
    return {name for name in before.keys() | after.keys() if before.get(name) != after.get(name)}


def hackbench_symbols(build: Build) -> set[str]:
    return symbols("--defined-only", [path for pattern in HACKBENCH_OBJECTS for path in build.folder.glob(pattern)])
