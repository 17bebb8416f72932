"""Compares the machine code of objects."""

import re
from pathlib import Path

from .host import run

# Constants and jump tables are renumbered and moved when another function gains some.
LOCAL_TARGET = re.compile(r"(?<=\s)\.(L|rodata)\S*$")


def text_bytes(objects: list[Path]) -> int:
    sizes = re.findall(r"(?m)^\.text\S* +(\d+)", run("llvm-size-22", "-A", *objects))
    return sum(map(int, sizes))


def functions(path: Path) -> dict[str, list[str]]:
    """Each function's bytes and relocations. Each starts a section, so its addresses do not depend on the others."""
    pieces = re.split(r"(?m)^[0-9a-f]+ <(.*)>:$", run("llvm-objdump-22", "--disassemble", "--reloc", path))
    return {
        name: [LOCAL_TARGET.sub("", line) for line in body.splitlines() if line[:1].isspace()]
        for name, body in zip(pieces[1::2], pieces[2::2], strict=True)
    }


def changed_functions(plain: Path, other: Path) -> set[str]:
    """Of those in the plain object: a guard may bring helpers of its own."""
    if plain.read_bytes() == other.read_bytes():
        return set()
    before, after = functions(plain), functions(other)
    return {name for name in before if before[name] != after.get(name)}
