"""Writes what `perf script` would print for a binary, so that tests need no perf.

Each line `@ COUNT FRAME | CALLER | ...` of the test becomes COUNT samples. A frame is `SYMBOL PLACE [NAME]`: an
instruction of a function whose symbol matches SYMBOL, on the source line that ends in `// PLACE` or `! PLACE`, or
anywhere for `-`. Perf prints it as NAME, or else as its symbol.
"""

import argparse
import json
import re
import subprocess
from pathlib import Path

# Where a position-independent program might have been loaded.
BASE = 0x55E52441E000


def instruction(binary: Path, pattern: str, place: str) -> tuple[str, int, int]:
    """The symbol, its address and the offset."""
    for row in subprocess.check_output(["llvm-nm", "-S", "--defined-only", binary], text=True).splitlines():
        found = re.fullmatch(rf"(\w+) (\w+) [tTW] ({pattern})", row)
        if not found:
            continue
        start, size, symbol = int(found[1], 16), int(found[2], 16), found[3]
        if place == "-":
            return symbol, start, 0
        command = ["llvm-symbolizer", "--output-style=JSON", f"--obj={binary}"]
        addresses = "\n".join(hex(start + offset) for offset in range(size))
        for offset, answer in enumerate(subprocess.check_output(command, input=addresses, text=True).splitlines()):
            at = json.loads(answer)["Symbol"][0]
            if at["Line"] and Path(at["FileName"]).read_text().splitlines()[at["Line"] - 1].endswith(f" {place}"):
                return symbol, start, offset
    raise SystemExit(f"no instruction of {pattern} is at {place}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("test", type=Path)
    args = parser.parse_args()
    for count, stack in re.findall(r"^(?://|!) @ (\d+) (.*)$", args.test.read_text(), re.MULTILINE):
        is_chain = " | " in stack
        text = "  my solver  4711 [002] 24.588419:     250000 cycles:u: "
        for depth, frame in enumerate(stack.split(" | ")):
            pattern, place, *name = frame.split(maxsplit=2)
            symbol, start, offset = instruction(args.binary, pattern, place)
            offset += depth > 0
            address = f"\n\t{start + offset:16x}" if is_chain else f" {BASE + start + offset:16x}"
            text += f"{address} {name[0] if name else symbol}+{offset:#x} ({args.binary.resolve()})"
        print((text + ("\n\n" if is_chain else "\n")) * int(count), end="")


if __name__ == "__main__":
    main()
