"""Random chains, as metadata and as recipes, and the loop that each should end on."""

from dataclasses import dataclass, field
from random import Random

MAX_LENGTH = 4
# As in "loop not fused".
PARTICIPLES = {
    "fuse": "fused",
    "reverse": "reversed",
    "skew": "skewed",
    "interchange": "interchanged",
    "tile": "tiled",
    "block": "blocked",
    "lanes": "run",
    "parallelize": "parallelized",
    "distribute": "distributed",
    "vectorize": "vectorized",
    "unroll_and_jam": "unroll-and-jammed",
    "unroll": "unrolled",
}
NEED_A_NEST = ("skew", "interchange", "unroll_and_jam", "block")
# They leave no plain loop for another step.
FINAL = ("block", "lanes")
WITHOUT_INNERMOST = ("distribute", "vectorize", *FINAL)


@dataclass(frozen=True)
class Step:
    name: str
    attributes: tuple[str, ...]
    role: str
    recipe: str


@dataclass
class Chain:
    """`height` counts the last followup's loop and the levels inside it; `depth` it and the levels around it."""

    height: int
    depth: int = 1
    tile_loops: int = 0  # At the top of what is left of the nest.
    jams: int = 0
    keeps_its_loops: bool = True
    steps: list[Step] = field(default_factory=list)

    def has(self, name: str) -> bool:
        return any(step.name == name for step in self.steps)

    def metadata(self, index: int) -> str:
        """The operands for a loop's ID. The last followup holds a marker."""
        inner = f'!{{!"test.k{index}"}}'
        for step in reversed(self.steps):
            own = [f'!{{!"llvm.loop.{step.name}.{attribute}}}' for attribute in step.attributes]
            inner = ", ".join([*own, f'!{{!"llvm.loop.{step.name}.followup_{step.role}", {inner}}}'])
        return inner

    def __str__(self) -> str:
        return " ".join(f"{step.recipe}>{step.role}" for step in self.steps)


def _numbers(name: str, values: list[int]) -> str:
    return f'{name}"' + "".join(f", i32 {value}" for value in values)


def _extend(rng: Random, chain: Chain, is_product: bool) -> None:
    # Requests of the wrong shape are rare, so that most chains get somewhere.
    misfits = ("vectorize",) if chain.height > 1 else NEED_A_NEST
    odds = {"fuse": 0.3 if chain.steps else 1, "block": 8 if is_product else 0.1}
    if chain.steps and chain.steps[-1].name == "unroll_and_jam":
        odds["unroll_and_jam"] = 4
    weights = [0.1 if name in misfits else odds.get(name, 1) for name in PARTICIPLES]
    (name,) = rng.choices(list(PARTICIPLES), weights)
    attributes, role, recipe = ['enable", i1 true'], PARTICIPLES[name], name
    match name:
        case "skew":
            factor = rng.choice((1, 2, -1))
            attributes, recipe = [_numbers("factor", [factor])], f"skew({factor})"
        case "interchange":
            order = list(range(1, rng.randint(2, max(2, min(3, chain.height))) + 1))
            while order == sorted(order):
                rng.shuffle(order)
            # Inside its own point loop, a tile loop has one iteration and is no loop.
            if 0 < chain.tile_loops < len(order):
                chain.keeps_its_loops = False
            attributes, recipe = [_numbers("order", order)], f"interchange({','.join(map(str, order))})"
        case "tile":
            # A tile inside a tile is smaller, or there would be no loop over the inner ones.
            unit = 1 << 2 * (MAX_LENGTH - sum(step.name == "tile" for step in chain.steps)) - 2
            sizes = [unit + rng.choice((0, 1)) for _ in range(rng.randint(1, min(2, chain.height)))]
            attributes, recipe = [_numbers("sizes", sizes)], f"tile({','.join(map(str, sizes))})"
            role = rng.choice(("floor", "tile"))
            if role == "floor":
                chain.height += len(sizes)
                chain.tile_loops = len(sizes)
            else:
                chain.depth += len(sizes)
        case "parallelize":
            role = "parallel"
        case "block":
            cells = [rng.choice((2, 3, 4, 6)), rng.choice((4, 6, 8, 16))]
            attributes, recipe = [_numbers("sizes", cells)], f"block({cells[0]},{cells[1]})"
            if rng.random() < 0.6:
                tiles = [rng.choice((2, 5, 16, 33)) for _ in range(3)]
                attributes.append(_numbers("stages", tiles))
                recipe += f" stage({','.join(map(str, tiles))})"
        case "lanes":
            width = rng.choice((4, 8, 16, 32))
            attributes, role, recipe = [_numbers("width", [width])], "all", f"lanes({width})"
        case "distribute":
            role = "all"
        case "vectorize":
            attributes += ['exact"', _numbers("width", [2])]
            recipe = "vectorize(2)"
        case "unroll" | "unroll_and_jam":
            count = rng.choice((2, 3))
            attributes = [_numbers("count", [count])]
            role, recipe = ("unrolled", f"unroll({count})") if name == "unroll" else ("outer", f"jam({count})")
            chain.jams += name == "unroll_and_jam"
            if name == "unroll_and_jam" and chain.height > 2 and rng.random() < 0.4:
                chain.jams += 1
                attributes.append(f'followup_inner", !{{!"llvm.loop.{name}.{_numbers("count", [2])}}}')
                recipe = f"jam({count},2)"
    chain.keeps_its_loops &= name not in FINAL
    if name not in WITHOUT_INNERMOST and rng.random() < 0.3:
        role, chain.depth, chain.height = "innermost", chain.depth + chain.height - 1, 1
        chain.tile_loops = 0
    chain.steps.append(Step(name, tuple(attributes), role, recipe))


def chain(rng: Random, height: int, is_product: bool) -> Chain:
    result = Chain(height)
    for _ in range(rng.randint(1, MAX_LENGTH)):
        _extend(rng, result, is_product)
        if result.steps[-1].name in FINAL:
            break
    return result
