"""A loop over `i` with a random body. Most of what it does is independent, and a little is not."""

from dataclasses import dataclass, replace
from random import Random

PRELUDE = """#include <tgmath.h>
#define KERNEL(name) T name(int n, int m, int ld, T p, const T *u, const T *v, T *w, T *x, const T *rows, \\
  T *grid, const T *columns, T *field, const T *cells, T *states, const T *table, T *scratch, const int *near, \\
  const int *any, const int *lengths, int *out)
"""
VARIABLES = ["a", "b", "c"]


@dataclass(frozen=True)
class Scope:
    """What a statement may use."""

    # An inner counter below `m`, and the offsets from it that stay so.
    column: str | None = None
    shifts: tuple[int, ...] = (0,)
    # An inner counter below 5.
    small: str | None = None
    depth: int = 0
    # The arrays that this iteration has filled.
    filled: tuple[str, ...] = ()


class Body:
    def __init__(self, rng: Random, has_margin: bool) -> None:
        self.rng, self.has_margin, self.names = rng, has_margin, 0
        # Each kernel has only some of the features, or hardly any would be free of dependences.
        optional = ["indirect", "math", "dependent", "rows", "columns", "cells", "loops", "exit", "carried"]
        weights = [0.3, 0.35, 0.2, 0.6, 0.35, 0.3, 0.7, 0.1, 0.25]
        self.has = {name for name, weight in zip(optional, weights, strict=True) if rng.random() < weight}

    def name(self, stem: str) -> str:
        self.names += 1
        return f"{stem}{self.names}"

    def places(self, scope: Scope, to_write: bool) -> list[str]:
        rng, found = (
            self.rng,
            ["w[i]", "x[i]"] if to_write else ["u[i]", "v[i]", "w[i]", "x[i]", "u[n - 1 - i]", "table[0]"],
        )
        column = f"{scope.column} + {rng.choice(scope.shifts)}" if scope.column else rng.choice(["0", "m - 1"])
        small = scope.small or str(rng.randrange(5))
        own = {
            "rows": [f"grid[i * ld + {column}]", f"rows[i * ld + {column}]", f"table[{column}]"],
            "columns": [f"field[({column}) * n + i]", f"columns[({column}) * n + i]"],
            "cells": [f"states[5 * i + {small}]", f"cells[5 * i + {small}]"],
        }
        for feature in sorted(self.has & own.keys()):
            found += (own[feature][:1] if to_write else own[feature]) * (4 if scope.column or scope.small else 1)
        for array in scope.filled:
            found += [f"{array}[{small if array == 'local' else column}]"] * 4
            found += ["local[any[i] % 5]"] * (array == "local" and "indirect" in self.has)
        if "indirect" in self.has and not to_write:
            found += ["u[near[i]]", "v[any[i]]", "u[(i + 1) % n]", "v[i > 0 ? i - 1 : 0]", "table[any[i] % m]"]
        if "dependent" in self.has and rng.random() < 0.4:
            found = ["w[any[i]]", "x[0]", "scratch[0]", "w[n - 1 - i]", "x[n / 2]", f"scratch[{column}]"]
            near = ["w[i - 1]", "w[i + 1]", f"grid[(i - 1) * ld + {column}]", f"field[({column}) * n + i + 1]"]
            found += [*near, "states[5 * i + 5]"] * 2 * self.has_margin
        return found

    def value(self, scope: Scope, depth: int = 2) -> str:
        rng = self.rng
        if depth == 0 or rng.random() < 0.2:
            plain = [*VARIABLES, "p", "(T)0.5", "(T)i", "(T)count"]
            return rng.choice(self.places(scope, False) if rng.random() < 0.6 else plain)
        a, b = self.value(scope, depth - 1), self.value(scope, depth - 1)
        forms = [f"({a} + {b})", f"({a} - {b})", f"({a} * {b})", f"({a} * (T)0.25 + {b})", f"({a} / {b})", f"fabs({a})"]
        forms += [f"({a} < {b} ? {self.value(scope, 0)} : (T)1.5)", f"-({a})"]
        if "math" in self.has:
            forms += [rng.choice([f"sqrt({a})", f"sqrt({a} - (T)0.1)", f"exp({a})", f"log({a})", f"floor({a})"])] * 3
        return rng.choice(forms)

    def condition(self, scope: Scope) -> str:
        rng, value = self.rng, self.value(scope, 1)
        forms = [f"{value} > {rng.choice(['1', '2', '3.9', 'a'])}"] * 4 + [
            "m > 4",
            "i % 3 == 1",
            "any[i] > i",
            "count < 2",
        ]
        forms += [f"{scope.column} > 2"] * (scope.column is not None)
        first = rng.choice(forms)
        return f"{first} {rng.choice(['&&', '||'])} {rng.choice(forms)}" if rng.random() < 0.2 else first

    def loop(self, scope: Scope, is_plain: bool = False) -> str:
        """A plain loop walks a whole row, and has no branches."""
        rng, j = self.rng, self.name("j")
        inner = replace(scope, depth=scope.depth + 1)
        row = replace(inner, column=j, shifts=(0,))
        head, inside = rng.choice(
            [
                *[(f"for (int {j} = 0; {j} < m; {j}++)", row)] * 3,
                (f"for (int {j} = 1; {j} < m; {j}++)", replace(row, shifts=(0, 0, -1))),
                (f"for (int {j} = m - 2; {j} >= 0; {j}--)", replace(row, shifts=(0, 0, 1))),
                (f"for (long {j} = 0; {j} < m; {j} += 2)", row),
                (f"for (int {j} = 0; {j} < lengths[i]; {j}++)", row),
                (f"for (int {j} = lengths[i]; {j} < m; {j}++)", row),
                (f"for (int {j} = 0; {j} < {scope.column or 'm'}; {j}++)", row),
                (f"for (int {j} = 0; {j} < {rng.choice(['5', scope.small or '3'])}; {j}++)", replace(inner, small=j)),
                (f"for (int {j} = 0; a < 30 && {j} < 9; {j}++, a = a * (T)1.5 + 1)", inner),
            ][: 5 if is_plain else None]
        )
        if is_plain:
            place = f"grid[i * ld + {j}]"
            return f"{head} {{ a = a * (T)0.5 + {self.value(inside)}; {rng.choice([place, place, 'b'])} = a; }}"
        return f"{head} {{ {self.block(inside)} }}"

    def statement(self, scope: Scope) -> str:
        rng = self.rng
        kinds = {
            "assign": 5,
            "store": 5,
            "count": 1,
            "branch": 2.5 * (scope.depth < 3),
            "switch": 0.3 * (scope.depth < 2),
        }
        kinds["loop"] = 4 * ("loops" in self.has and scope.depth < 2)
        kinds["jump"] = 1.0 * (scope.column is not None)
        kinds["carry"] = 3 * ("carried" in self.has and scope.column is None)
        kinds["exit"] = 3 * ("exit" in self.has and scope.depth == 0)
        deeper = replace(scope, depth=scope.depth + 1)
        match rng.choices(list(kinds), list(kinds.values()))[0]:
            case "assign":
                return f"{rng.choice(VARIABLES)} {rng.choice(['=', '+=', '-='])} {self.value(scope)};"
            case "store":
                return f"{rng.choice(self.places(scope, True))} {rng.choice(['=', '=', '+='])} {self.value(scope)};"
            case "count":
                return rng.choice(["count++;", "out[i] = count;", "if (lengths[i]) count += any[i] / lengths[i] & 3;"])
            case "branch":
                otherwise = f" else {{ {self.block(deeper)} }}" * (rng.random() < 0.4)
                return f"if ({self.condition(scope)}) {{ {self.block(deeper)} }}{otherwise}"
            case "switch":
                one, two, other = (self.statement(deeper) for _ in range(3))
                tested = rng.choice(["any[i]", "m"])
                return f"switch ({tested} & 7) {{ case 1: {one} case 2: case 5: {two} break; default: {other} }}"
            case "loop":
                return self.loop(scope)
            case "jump":
                return f"if ({self.condition(scope)}) {rng.choice(['break', 'break', 'continue', 'goto next'])};"
            case "carry":
                value = self.value(scope, 1)
                return rng.choice(
                    [
                        f"total += {value};",
                        f"total = total * (T)0.5 + {value}; w[i] = total;",
                        "found++;",
                        f"a += total; total = {value};",
                    ]
                )
            case _:
                return f"if ({rng.choice(['u[i] > (T)3.98', 'any[i] == 5', 'w[i] < (T)0.02'])}) {{ found = i; break; }}"

    def block(self, scope: Scope) -> str:
        return " ".join(self.statement(scope) for _ in range(self.rng.randint(1, 3)))

    def fill(self, array: str, scope: Scope) -> str:
        if self.rng.random() < 0.3:
            length, source = ("5", "cells[5 * i + f]") if array == "local" else ("m", "rows[i * ld + f]")
            return f"for (int f = 0; f < {length}; f++) {array}[f] = {self.rng.choice(['0', source])};"
        if array == "local":
            return f"for (int f = 0; f < 5; f++) local[f] = {self.value(replace(scope, small='f'))};"
        row = self.value(replace(scope, column="f"))
        if self.rng.random() < 0.5:
            return f"for (int f = 0; f < m; f++) {array}[f] = {row};"
        return f"{array}[0] = b; for (int f = 1; f < m; f++) {array}[f] = {array}[f - 1] * (T)0.5 + {row};"


def _search(rng: Random, body: Body) -> str:
    value = rng.choice(["u[i]", "fabs(u[i] - v[i])", "w[i]", "u[n - 1 - i]", "cells[5 * i + 1]"])
    relation = rng.choice(["<", "<=", ">", ">="])
    keep = f"if ({value} {relation} total) {{ total = {value}; {rng.choice(['', 'found = i;'])} }}"
    stop = f"if ({rng.choice(['u[i] > (T)3.99', 'any[i] == 5', 'u[i] == v[i]'])}) {{ found = i; break; }}"
    parts = [rng.choice([keep, stop]), *[f"x[i] = {body.value(Scope(), 1)};"] * (rng.random() < 0.4)]
    return " ".join(rng.sample(parts, len(parts)))


def _shifts(rng: Random) -> str:
    """Statements without branches that hand cells to their neighbours."""

    def cell() -> str:
        return f"{rng.choice('wx')}[i + {rng.choice([-1, 0, 0, 1])}]"

    return " ".join(
        f"{cell()} = {cell()} * (T)0.5 + {rng.choice([cell(), 'u[i]', 'v[i]'])};" for _ in range(rng.randint(2, 3))
    )


def _edges(rng: Random) -> str:
    """Tests on the counter, clamps, remainders and upwind cells."""

    def index() -> str:
        forms = ["i", "(i + 1) % n", "(i + n - m % n) % n", "i > 2 ? i - 3 : 0", "i + m < n ? i + m : n - 1", "i / 40"]
        forms += ["i & 31", "i % (m + 29)", "(unsigned)i / (m + 20)", "i & (n - 1)", "i == n - 1 ? 0 : i + 1"]
        return rng.choice([*forms, *["u[i] > 2 ? i + 1 : i - 1", "i + (v[i] < p)"] * 2])

    def test() -> str:
        relation = rng.choice(["<", "<=", ">", ">=", "==", "!="])
        left = rng.choice(["i", "i", "2 * i + 1", "n - i", "(unsigned)(i - m)", "(unsigned)i * m", "i * 40000000u"])
        right = rng.choice(["m", "n / 2", "n - 2", "3", "any[0]", "-m", "ld"])
        own = f"{left} {relation} {right}" if rng.random() < 0.7 else f"{right} {relation} {left}"
        return own + rng.choice(["", "", "", " || m > 6", " && u[i] > 1"])

    def store() -> str:
        return f"{rng.choice('wx')}[i] {rng.choice(['=', '+='])} {rng.choice('uvw')}[{index()}] * p + a;"

    forms = [store(), f"if ({test()}) {store()} else a = v[i];", f"if ({test()}) {store()} else {store()}"]
    return " ".join([*rng.sample(forms, rng.randint(1, 2)), "out[i] = a > 2;"])


def _cursor(rng: Random) -> str:
    """Packs or unpacks the cells that pass a test."""
    test = rng.choice(["u[i] > 2", "u[i] > (T)0.1", "any[i] & 1", "i > m", "m > 4", "u[i] > 1 && v[i] < 3"])
    move = rng.choice(["w[++found] = a / v[i];", "x[i] = v[++found] + a;", "found++, out[found] = i, w[found] = a;"])
    return f"if ({test}) {move} {rng.choice(['', 'else x[i] = p;', 'x[i] += a;'])}"


def _copies(rng: Random, name: str) -> str:
    """Short rows without a gap, unrolled by the compiler or by hand. Some copies differ, or come in another order."""
    count = rng.choice([2, 3, 5, 8])
    steps = ["w[@] = w[@] * p + u[@];", "x[@] = u[@] - w[@];", "out[@] += any[@];", "found += any[@] ^ near[@];"]
    steps += ["found = found > any[@] ? found : any[@];", "w[@] = w[@ + 1] * table[0];", "x[@ + 1] = x[@] + v[@];"]
    chosen, order = rng.sample(steps, rng.randint(1, 2)), list(range(count))
    if rng.random() < 0.2:
        rng.shuffle(order)
    lines = [step.replace("@", f"{count} * i + {copy}") for copy in order for step in chosen]
    if rng.random() < 0.2:
        lines[-1] = rng.choice([lines[0], lines[-1].replace(" p ", " 2 "), ""])
    head = f"for ({rng.choice(['int', 'long'])} i = 0; i < (n - 1) / {count}; i++)"
    return f"KERNEL({name}) {{\n  int found = -1;\n  {head} {{ {' '.join(lines)} }}\n  return found;\n}}\n"


def _blocked(rng: Random, name: str) -> str:
    """A product with some loops blocked or unrolled by hand. Now and then it reads what it writes."""
    ends = {"i": "n", "j": "(m < n ? m : n)", "k": "m"}
    blocks, points, copies = [], [], [dict.fromkeys(ends, 0)]
    for counter, end in rng.sample(sorted(ends.items()), 3):
        size, block = rng.choice([2, 3, 4] if len(copies) < 3 else [2]), counter * 2
        match rng.choice(["plain", "tiled", "unrolled"]):
            case "plain":
                points.append(f"for (int {counter} = 0; {counter} < {end}; {counter}++)")
            case "tiled":
                forwards = f"for (int {block} = 0; {block} < {end}; {block} += {8 * size})"
                backwards = f"for (int {block} = {16 * size}; {block} >= 0; {block} -= {8 * size})"
                blocks.append(rng.choice([*[forwards] * 5, backwards]))
                inside = f"{counter} < {block} + {8 * size} && {counter} < {end}"
                points.append(f"for (int {counter} = {block}; {inside}; {counter}++)")
            case _:
                points.append(f"for (int {counter} = 0; {counter} + {size} <= {end}; {counter} += {size})")
                shifts = range(size)[:: rng.choice([1, 1, -1])]
                copies = [{**copy, counter: shift} for copy in copies for shift in shifts]
    left = rng.choice(["rows", "rows", "rows", "grid"])
    product = left + "[(i + {i}) * ld + k + {k}] * columns[(k + {k}) * n + j + {j}];"
    update = "grid[(i + {i}) * ld + j + {j}] += " + product
    heads = " ".join([*rng.sample(blocks, len(blocks)), *points])
    return f"KERNEL({name}) {{\n  {heads} {{ {' '.join(update.format(**copy) for copy in copies)} }}\n  return 0;\n}}\n"


def kernel(rng: Random, name: str) -> str:
    if rng.random() < 0.18:
        return rng.choice([_copies, _blocked])(rng, name)
    has_margin = rng.random() < 0.4
    body, scope, lines = Body(rng, has_margin), Scope(), []
    array = rng.choice(["local", "scratch", "row", None, None, None])
    outside = {"local": "T local[5];", "row": "T row[m];"}.get(array or "", "")
    if array == "local" and rng.random() < 0.6:
        lines, outside = [outside], ""
    if rng.random() < 0.12:
        lines = [_search(rng, body)]
    elif has_margin and rng.random() < 0.5:
        lines = [_edges(rng)]
    elif rng.random() < 0.1:
        lines = [_cursor(rng)]
    elif rng.random() < 0.15:
        body.has = {"rows", rng.choice(["rows", "cells", "indirect", "math"])}
        lines = [
            body.statement(scope),
            body.loop(scope, is_plain=True),
            body.statement(scope),
            "next: x[i] = a + b + c;",
        ]
    elif has_margin and rng.random() < 0.2:
        lines = [_shifts(rng)]
    else:
        if array:
            lines.append(body.fill(array, scope))
            scope = replace(scope, filled=(array,))
        lines += [*(body.statement(scope) for _ in range(rng.randint(2, 4))), "next: x[i] = a + b + c + count;"]
    low, high = (1, "n - 1") if has_margin else (0, "n")
    counter = rng.choice(["int", "int", "long"])
    heads = [f"{counter} i = {low}; i < {high}; i++"] * 6
    heads += [f"{counter} i = {high} - 1; i >= {low}; i--", f"{counter} i = {low}; i < {high}; i += 2"]
    result = rng.choice(["total + found", "total + found", "total + last"])
    inside = "\n    ".join(["T a = u[i], b = p, c = 2; int count = 0;", *lines, "last = a;"])
    start = f"KERNEL({name}) {{\n  T total = 2, last = 0; int found = -1; {outside}\n"
    return f"{start}  for ({rng.choice(heads)}) {{\n    {inside}\n  }}\n  return {result};\n}}\n"
