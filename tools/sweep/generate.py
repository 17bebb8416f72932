"""Random nests over matrices, in the harness of bench/sizes/sweep.c."""

import re
from random import Random

from ..paths import BENCH

SHAPES = 3
EXTENTS = [1, 2, 3, 4, 5, 7, 10, 13, 17, 25, 40, 70, 130, 300, 700, 2000, 20000]
MOST_CELLS = 1_000_000


def _value(rng: Random, cells: list[str], depth: int) -> str:
    if depth == 0:
        return rng.choice(cells)
    a, b = _value(rng, cells, depth - 1), _value(rng, cells, rng.randrange(depth))
    usual = [f"({a} + {b})", f"({a} * {b})", f"(0.5 * {a} + 0.25 * {b})"]
    return rng.choice([*usual * 3, f"({a} / {b})", f"({a} > {b} ? {a} : 1.5)"])


def _body(rng: Random) -> str:
    """`i` is below `n` and `j` below `m`. All numbers stay positive and normal however often it runs."""
    cells = ["a[i * m + j]", "a[i * m + j]", "b[i * m + j]", "b[j * n + i]", "a[i]", "b[j]", "a[i * m + j + 1]"]
    value = _value(rng, cells, rng.randint(1, 3))
    (outer, rows), (inner, columns) = rng.sample([("i", "n"), ("j", "m")], 2)
    around, inside = f"FOR({outer}, 0, {rows})", f"FOR({inner}, 0, {columns})"
    before = "c[(i - 1) * m + j]" if inner == "i" else "c[i * m + j - 1]"
    step = rng.choice([f"s += {value};", f"s = 0.5 * s + {value};", f"if ({value} > s) s = {value};"])
    return rng.choice(
        [
            f"{around} {inside} {rng.choice(['c[i * m + j]', 'c[j * n + i]'])} {rng.choice(['=', '+='])} {value};",
            f"{around} {inside} if (a[i * m + j] > {rng.choice([0.6, 1, 1.4])}) c[i * m + j] = {value};",
            f"{around} {inside} c[{inner}] += {value};",
            f"{around} {{ double s = 1; {inside} {{ {step} }} c[{outer}] = s; }}",
            f"{around} {{ double s = 1; {inside} {{ {step} }} {inside} c[i * m + j] = a[i * m + j] * s; }}",
            f"{around} FOR({inner}, 1, {columns}) c[i * m + j] = 0.5 * {before} + {value};",
            f"{around} {inside} d[i * m + j] = {value}; {around} {inside} c[i * m + j] = d[i * m + j] * b[j];",
        ]
    )


def program(first: int, count: int) -> str:
    """One nest for each seed, at shapes of its own."""
    nests, rows, calls = [], [], []
    for index, seed in enumerate(range(first, first + count)):
        rng = Random(seed)
        nests.append(f"NEST(seed_{seed}) {{ {_body(rng)} }}")
        rows.append(f"ROW(seed_{seed}, MATRIX)")
        shapes = [(n, m) for n in EXTENTS for m in EXTENTS if (n + 4) * (m + 4) <= MOST_CELLS]
        calls += [f"measure({index}, {n}, {m}, 0, NULL);" for n, m in rng.sample(shapes, SHAPES)]
    text = (BENCH / "sizes/sweep.c").read_text()
    parts = {
        r"// Products: c.*(?=enum kind \{)": "\n".join([*nests, ""]),
        r"ROW\(mm_ijk.*?(?=\};)": ", ".join(rows),
        r"  FOR\(i, 0, COUNT\(nests\)\).*": "\n".join([*calls, "}\n"]),
    }
    for pattern, replacement in parts.items():
        text = re.sub(pattern, replacement, text, count=1, flags=re.DOTALL)
    return text
