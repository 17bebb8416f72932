"""Count instructions with and without polly-address-opt, on seeded stencils and strided accesses.

Prints the table of docs/performance.md. Fails if the pass raises the count of any function, or if its total
for a target is not the lowest.
"""

import argparse
import itertools
import random
import re
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

# NVPTX's backend runs LLVM's three passes itself when it optimizes.
TARGETS = {
    "x86-64": ["-mtriple=x86_64-linux-gnu", "-O2"],
    "AArch64": ["-mtriple=aarch64-linux-gnu", "-O2"],
    "RISC-V": ["-mtriple=riscv64-linux-gnu", "-mattr=+m,+d", "-O2"],
    "NVPTX": ["-mtriple=nvptx64-nvidia-cuda", "-O0"],
}
LLVM_PASSES = "separate-const-offset-from-gep,slsr,nary-reassociate,early-cse"
# The second is canonical IR, and the first is closer to what an unroller leaves.
FORMS = ["sroa,early-cse,instsimplify", "sroa,early-cse,instcombine<no-verify-fixpoint>,early-cse"]


def stencil(rng: random.Random) -> list[str]:
    reach, copies = rng.choice([1, 2, 3]), rng.choice([1, 2, 4])
    points = range(-reach, reach + 1)
    return [f"a[i + {u}] = {' + '.join(f'b[i + {u + d}]' for d in points)};" for u in range(copies)]


def grid(rng: random.Random) -> list[str]:
    is_box = rng.random() < 0.4
    points = [(y, x) for y in (-1, 0, 1) for x in (-1, 0, 1) if is_box or not (x and y)]
    cell = rng.choice(["(i + {}) * n + j + {}", "i * n + j + {} * n + {}", "(i + {}) * 100 + (j + {})"]).format
    copies = itertools.product(range(rng.choice([1, 1, 2, 4])), range(rng.choice([1, 2])))
    return [f"a[{cell(u, v)}] = {' + '.join(f'b[{cell(u + y, v + x)}]' for y, x in points)};" for u, v in copies]


def volume(rng: random.Random) -> list[str]:
    points = [(0, 0, 0), (-1, 0, 0), (1, 0, 0), (0, -1, 0), (0, 1, 0), (0, 0, -1), (0, 0, 1)]
    cell = "((i + {}) * n + j + {}) * s + k + {}".format
    copies = range(rng.choice([1, 2, 3]))
    return [f"a[{cell(0, 0, u)}] = {' + '.join(f'b[{cell(z, y, x + u)}]' for z, y, x in points)};" for u in copies]


def strided(rng: random.Random) -> list[str]:
    forms = ["{0} * s", "(i + {0}) * s", "i + {0} * s", "(i + {0}) * n + j", "i + {0}", "2 * (i + {0})", "i - {0} * n"]
    to, source = rng.choice(forms).format, rng.choice(forms).format
    line = rng.choice(["a[{0}] = b[{1}];", "a[{0}] += b[{1}];", "a[{0}] = b[{1}] + c[{1}];", "a[{0}] = 0;"]).format
    return [line(to(u), source(u)) for u in range(rng.choice([2, 3, 4, 6, 8, 16]))]


def sums(rng: random.Random) -> list[str]:
    def index() -> str:
        return " + ".join(rng.sample(["i", "j", "k", "n", str(rng.choice([1, 5, 40, 3000]))], rng.choice([2, 3, 4])))

    kept = [f"*out = {index()};"] * rng.choice([0, 1])
    return kept + [f"a[{index()}] = {rng.choice('bc')}[{index()}];" for _ in range(rng.choice([1, 2, 4]))]


def looped(rng: random.Random) -> list[str]:
    head = rng.choice(["for (; i < k; i += 4) {", "for (long t = 0; t < k; t++) { i = out[t];"])
    return [head, *rng.choice([stencil, grid, strided])(rng), "}"]


FAMILIES: list[Callable[[random.Random], list[str]]] = [stencil, grid, strided, volume, strided, sums, grid, looped]


def corpus(seed: int, size: int) -> str:
    rng, functions = random.Random(seed), []
    for number, family in zip(range(size), itertools.cycle(FAMILIES)):
        cell = rng.choice(["float", "double", "double", "int", "long", "short"])
        index = rng.choice(["int", "int", "long", "long", "unsigned"])
        arrays = ", ".join(f"{cell} *{name}" for name in "abc")
        scalars = ", ".join(f"{index} {name}" for name in "ijkns")
        body = "\n  ".join(family(rng))
        functions.append(f"void {family.__name__}{number}({arrays}, {scalars}, {index} *out) {{\n  {body}\n}}\n")
    return "".join(functions)


def run(command: list[str], text: str) -> str:
    return subprocess.run(command, input=text, stdout=subprocess.PIPE, text=True, check=True).stdout


def counts(assembly: str) -> dict[str, int]:
    bodies = re.findall(r"-- Begin function (\w+)(.*?)-- End function", assembly, re.DOTALL)
    return {name: len(re.findall(r"^\t[a-z@]", body, re.MULTILINE)) for name, body in bodies}


def measure(source: str, flags: list[str], plugin: Path) -> list[dict[str, int]]:
    """The counts with nothing done, with LLVM's passes and with ours."""
    triple = flags[0].removeprefix("-mtriple=")
    clang = ["clang-22", f"--target={triple}", "-O1", "-Xclang", "-disable-llvm-passes", "-S", "-emit-llvm"]
    raw = run([*clang, "-xc", "-", "-o", "-"], source)
    opt = ["opt-22", f"-load-pass-plugin={plugin}", "-S"]
    results: list[dict[str, int]] = [{}, {}, {}]
    for number, form in enumerate(FORMS):
        for result, passes in zip(results, ["verify", LLVM_PASSES, "polly-address-opt"], strict=True):
            assembly = run(["llc-22", *flags], run([*opt, f"-passes=function({form},{passes})"], raw))
            result.update({f"{name}/{number}": count for name, count in counts(assembly).items()})
    return results


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--plugin", type=Path, default=Path("target/release/libpolly_rs.so"))
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--size", type=int, default=32, help="the number of functions")
    parser.add_argument("--source", action="store_true", help="print the corpus and stop")
    arguments = parser.parse_args()
    source = corpus(arguments.seed, arguments.size)
    if arguments.source:
        print(source)
        return 0
    print("| Target | Nothing | LLVM's passes | polly-address-opt | Raised by LLVM's | Raised by ours |")
    print("|---|---|---|---|---|---|")
    failures = []
    for target, flags in TARGETS.items():
        plain, llvm, ours = measure(source, flags, arguments.plugin)
        totals = [sum(each.values()) for each in (plain, llvm, ours)]
        raised = [[name for name in plain if each[name] > plain[name]] for each in (llvm, ours)]
        print("|", " | ".join(map(str, [target, *totals, *map(len, raised)])), "|")
        failures += [f"{target}: {name} rose from {plain[name]} to {ours[name]}" for name in raised[1]]
        if totals[2] >= min(totals[:2]):
            failures.append(f"{target}: the total is not the lowest")
    sys.stderr.writelines(f"{failure}\n" for failure in failures)
    return int(bool(failures))


if __name__ == "__main__":
    sys.exit(main())
