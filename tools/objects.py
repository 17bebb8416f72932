"""Reads object files."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from .process import output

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


def text_bytes(objects: list[Path]) -> int:
    headers = output("llvm-objdump-22", "--section-headers", *objects)
    return sum(int(line.split()[2], 16) for line in headers.splitlines() if line.endswith(" TEXT"))


def symbols(option: str, objects: list[Path]) -> set[str]:
    """The names that llvm-nm lists under `option`."""
    names = output("llvm-nm-22", option, "--just-symbol-name", *objects).splitlines()
    return {name for name in names if name and not name.endswith(":")}


def disassemble(path: Path, *options: str) -> Iterator[tuple[str, list[str]]]:
    """Each function's name, and the lines of its instructions and relocations."""
    listing = output("llvm-objdump-22", "--disassemble", "--reloc", *options, path)
    _, *pieces = re.split(r"(?m)^(?:[0-9a-f]+ )?<(.*)>:$", listing)
    for name, body in zip(pieces[::2], pieces[1::2], strict=True):
        yield name, [line for line in body.splitlines() if line[:1].isspace()]


def instructions(path: Path) -> dict[str, list[str]]:
    """The instructions under each name, free of layout. Static functions of one name share an entry."""
    bodies: dict[str, list[str]] = defaultdict(list)
    for name, lines in disassemble(path, "--no-show-raw-insn", "--no-leading-addr"):
        bodies[LAYOUT.sub("", name)] += [LAYOUT.sub("", line) for line in lines if not PADDING.match(line)]
    return bodies
