"""Tables whose cells depend on their neighbours above and to the left, kept whole or as rolling rows."""

from random import Random


def _cell(rng: Random, neighbours: list[str]) -> str:
    inputs = ["u[i]", "table[j]", "table[j - 1]", "rows[i * ld + j]", "(T)(u[i] < table[j])", "p", "(T)j"]
    terms = [*rng.sample(neighbours, rng.randint(min(2, len(neighbours)), len(neighbours))), rng.choice(inputs)]
    rng.shuffle(terms)
    cell = terms[0]
    for term in terms[1:]:
        forms = [f"({cell} + {term}) * (T)0.5", f"fmin({cell}, {term}) + (T)0.25", f"({cell} - {term} * (T)0.125)"]
        cell = rng.choice([*forms, f"({cell}) / (fabs({term}) + 1)", f"({term} > {cell} ? {term} : (T)0.75)"])
    return cell


def kernel(rng: Random, name: str) -> str:
    start, before, after, end, high = "", "", "", "", rng.choice(["m", "m - 1"])
    ahead = high != "m"
    edge = rng.choice(["p", "(T)i", "v[i]"])
    match rng.choice(["whole", "whole", "swapped", "one row"]):
        case "whole":
            near = ["grid[i * ld + j - 1]", "grid[(i - 1) * ld + j]", "grid[(i - 1) * ld + j - 1]", "grid[i * ld + j]"]
            near += ["grid[i * ld + j + 1]", "grid[(i - 1) * ld + j + 1]"] * ahead + ["grid[(i + 1) * ld + j]"]
            before = f"grid[i * ld] = {edge};" * (rng.random() < 0.4)
            inner = f"grid[i * ld + j] = {_cell(rng, near)};"
        case "swapped":
            near = ["new[j - 1]", "old[j]", "old[j - 1]", *["old[j + 1]"] * (ahead and rng.random() < 0.3)]
            start, before = "T *old = scratch, *new = field;", f"new[0] = {edge};" * (rng.random() < 0.8)
            inner, after = f"new[j] = {_cell(rng, near)};", "T *other = old; old = new; new = other;"
            end = "total += old[m - 1];"
        case _:
            before = f"T corner = scratch[0]; scratch[0] = {edge};"
            cell = _cell(rng, ["scratch[j - 1]", "above", "corner"])
            inner = f"T above = scratch[j]; scratch[j] = {cell}; corner = above;"
    return f"""KERNEL({name}) {{
  T total = 0; {start}
  for (int i = 1; i < n - 1; i++) {{
    {before}
    for (int j = 1; j < {high}; j++) {{ {inner} }}
    {after}
  }}
  {end}
  return total;
}}
"""
