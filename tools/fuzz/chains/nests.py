"""Small C nests whose bounds are known only at run time, so that no transformation makes a loop vanish."""

from dataclasses import dataclass
from random import Random

COUNTERS = "ijk"
# The pragma only tags the loop's ID, where the chain then takes its place.
TAG = "#pragma clang loop pipeline_initiation_interval"
PRELUDE = "typedef float Row[128];\n"

DRIVER = """
#include <stdio.h>
#include <string.h>
typedef float Row[128];
typedef void Kernel(long, Row *, Row *, Row *);
Kernel NAMES;
static Kernel *const kernels[] = {NAMES};
static float cells[3][128][128];
int main(void) {
  static const long sizes[] = {0, 3, 4, 11, 37, 70};
  for (unsigned kernel = 0; kernel < sizeof kernels / sizeof *kernels; kernel++) {
    unsigned hash = 0, state = 1, bits;
    for (int call = 0; call < 7; call++) {
      for (int at = 0; at < 3 << 14; at++)
        cells[at >> 14][at >> 7 & 127][at & 127] = ((state = state * 1664525 + 1013904223) >> 8) * 0x1p-24f;
      // The arrays of the last call overlap.
      kernels[kernel](call < 6 ? sizes[call] : 19, cells[0], call < 6 ? cells[1] : cells[0] + 1, cells[2]);
      for (int at = 0; at < 3 << 14; at++) {
        memcpy(&bits, &cells[at >> 14][at >> 7 & 127][at & 127], sizeof bits);
        hash = (hash ^ hash >> 15 ^ bits) * 16777619;
      }
    }
    printf("%x\\n", hash);
  }
}
"""


@dataclass(frozen=True)
class Nest:
    depth: int
    lines: tuple[str, ...]
    is_product: bool


def _statement(rng: Random, depth: int, target: str) -> str:
    counters = COUNTERS[:depth]
    own = (counters[0], counters[-1]) if depth > 1 else ("2", "i")

    def cell(array: str, subscripts: tuple[str, ...], shifts: tuple[int, ...]) -> str:
        return array + "".join(f"[{subscript} + {rng.choice(shifts)}]" for subscript in subscripts)

    written = cell(target, own, (0,))
    other = cell("c", (rng.choice(counters), rng.choice(counters)), (0, 1, -1))
    kind = rng.random()
    if kind < 0.1:
        return f"{target}[1][{counters[0] if depth > 1 else 1}] += {other};"
    read = cell(rng.choice("ab"), own, (0, 1, -1, -2) if kind < 0.35 else (0,))
    return f"{written} = {read} * 0.5f + {other};"


def _product(rng: Random, target: str) -> str:
    """A contraction in any order and layout, which now and then reads its own results."""
    row, column, depth = rng.sample(COUNTERS, 3)
    left, right = ("".join(f"[{counter}]" for counter in rng.sample((own, depth), 2)) for own in (row, column))
    return f"{target}[{row}][{column}] += c{left} * {rng.choice('cccccb')}{right};"


def _loops(rng: Random, depth: int, targets: str, is_product: bool = False, level: int = 0) -> list[str]:
    counter = COUNTERS[level]
    start = COUNTERS[level - 1] if level and rng.random() < 0.15 else "2"
    if level + 1 == depth:
        body = [_product(rng, target) if is_product else _statement(rng, depth, target) for target in targets]
    else:
        before = [_statement(rng, level + 1, "b")] if rng.random() < 0.15 else []
        body = [*before, *_loops(rng, depth, targets, is_product, level + 1)]
    return [f"for (long {counter} = {start}; {counter} < n; {counter}++) {{", *(f"  {line}" for line in body), "}"]


def nest(rng: Random, index: int) -> Nest:
    """The function `kINDEX`: a tagged nest, and perhaps another to fuse it with."""
    depth = rng.choice((1, 2, 2, 2, 3, 3))
    is_product = depth == 3 and rng.random() < 0.6
    body = _loops(rng, depth, rng.choice(("a", "ab", "ab")), is_product)
    if rng.random() < 0.6:
        body += _loops(rng, depth, "b")
    head = f"void k{index}(long n, Row *a, Row *b, Row *c) {{"
    return Nest(depth, (head, f"{TAG}({index + 1})", *(f"  {line}" for line in body), "}"), is_product)
