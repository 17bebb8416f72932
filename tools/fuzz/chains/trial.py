"""Builds one seed's kernels plainly, with chains in their metadata, and with the same steps as recipes."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from random import Random

from ...compilers import plugin_flags
from ...process import Finished
from ..faults import Faulty, Workspace
from . import nests, outline, requests

KERNELS = 6
CLANG = ["clang-22", "-ffp-contract=off", "-gline-tables-only"]
# Where a marked loop is: its depth and its height.
Place = tuple[int, int]


@dataclass
class Verdict:
    met: int = 0
    refused: int = 0
    faults: list[str] = field(default_factory=list)


def _run(work: Workspace, *command: str) -> Finished:
    done = work.run(command[0], *command)
    if found := re.search(r".*internal error.*", done.stderr):
        raise Faulty("internal error", found[0])
    return done


def _output(work: Workspace, kernels: str) -> list[str]:
    _run(work, *CLANG, kernels, "driver.o", "-lgomp", "-o", "program")
    return _run(work, "./program").stdout.split()


def _messages(stderr: str, kind: str, lines: range) -> list[str]:
    """opt writes the kind before the place, and clang after it."""
    found = re.findall(rf"^(?=.*\b{kind}: ).*?kernels\.c:(\d+):\d+: (.*)", stderr, re.M)
    return [message for line, message in found if int(line) in lines]


def _unreported(chain: requests.Chain, remarks: list[str]) -> list[str]:
    said = {found for remark in remarks for found in re.findall(r"loop ([\w-]+)", remark)}
    return [step.recipe for step in chain.steps if requests.PARTICIPLES[step.name] not in said]


def _is_right(chain: requests.Chain, places: set[Place]) -> bool:
    """The statements of an imperfect nest may give lower loops too. Threads run in a function with its own depths.

    Where the copies of a jam have unlike bounds, a loop over the copies runs their ends.
    """
    heights = range(chain.height, chain.height + chain.jams + 1)
    highest = {place for place in places if place[1] == max(height for _, height in places)}
    return any(height in heights and (depth == chain.depth or chain.has("parallelize")) for depth, height in highest)


def judge(seed: int, plugin: Path, work: Workspace) -> Verdict:
    rng, folder = Random(seed), work.folder
    kernels = [nests.nest(rng, index) for index in range(KERNELS)]
    chains = [requests.chain(rng, kernel.depth, kernel.is_product) for kernel in kernels]
    source, spans = nests.PRELUDE, []
    for kernel in kernels:
        first = source.count("\n") + 1
        spans.append(range(first, first + len(kernel.lines)))
        source += "\n".join(kernel.lines) + "\n"
    (folder / "kernels.c").write_text(source)
    (folder / "driver.c").write_text(nests.DRIVER.replace("NAMES", ", ".join(f"k{n}" for n in range(KERNELS))))
    _run(work, *CLANG, "-O1", "-c", "driver.c")
    expected = _output(work, "kernels.c")

    _run(work, *CLANG, "-O2", "-Xclang", "-disable-llvm-passes", "-S", "-emit-llvm", "kernels.c", "-o", "raw.ll")
    text = (folder / "raw.ll").read_text()
    for node, tag in re.findall(r'^(!\d+) = !{!"llvm.loop.pipeline.initiationinterval", i32 (\d+)}', text, re.M):
        text = text.replace(f", {node}}}", f", {chains[int(tag) - 1].metadata(int(tag) - 1)}}}")
    (folder / "in.ll").write_text(text)
    opt = ["opt-22", f"-load-pass-plugin={plugin}", "-passes=polly-loop-transform", "-pass-remarks=polly"]
    by_metadata = _run(work, *opt, "-S", "in.ll", "-o", "out.ll").stderr
    loops = outline.loops((folder / "out.ll").read_text())

    recipes = [f"k{index} 1: {' '.join(step.recipe for step in chain.steps)}\n" for index, chain in enumerate(chains)]
    (folder / "recipes").write_text("".join(["polly-recipes 2\n", *recipes]))
    flags = [*plugin_flags(plugin, ["-polly", "-polly-recipes=recipes"]), "-Rpass=polly"]
    by_recipe = _run(work, *CLANG, "-O2", *flags, "-c", "kernels.c").stderr

    verdict = Verdict()
    for route, built, stderr in (("metadata", "out.ll", by_metadata), ("recipe", "kernels.o", by_recipe)):
        for index, (chain, plain, new) in enumerate(zip(chains, expected, _output(work, built), strict=True)):
            fault, places = None, {(loop.depth, loop.height) for loop in loops if f"k{index}" in loop.markers}
            if plain != new:
                fault = "the output changed"
            elif any(re.search(r"not [\w -]+: \S", warning) for warning in _messages(stderr, "warning", spans[index])):
                verdict.refused += 1
            elif any("unrolled fully" in remark for remark in _messages(stderr, "remark", spans[index])):
                verdict.met += 1  # No loop is left for the rest of the chain.
            elif missing := _unreported(chain, _messages(stderr, "remark", spans[index])):
                fault = f"neither a remark nor a warning for {missing[0]}"
            elif route == "metadata" and chain.keeps_its_loops and not _is_right(chain, places):
                fault = f"marker at {sorted(places)}, not (depth {chain.depth}, height {chain.height})"
            else:
                verdict.met += 1
            if fault:
                verdict.faults.append(f"k{index} by {route}, {chain}: {fault}")
    return verdict
