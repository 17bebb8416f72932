"""Results as JSON, a Markdown table and an SVG chart."""

import json
import math
from dataclasses import asdict, dataclass, field
from html import escape
from pathlib import Path
from statistics import geometric_mean

from ..programs import Build
from ..table import table
from .build import BASELINE, GCC, INTEL, OPENBLAS, OURS, PLAIN, POLLY, RIVALS, VARIANTS

BEST_RIVAL = "faster rival"
LABELS = {variant: variant for variant in (*VARIANTS, BEST_RIVAL)}
LABELS |= {POLLY: "C++ Polly", GCC: "GCC", INTEL: "Intel", OPENBLAS: "OpenBLAS"}
COLORS = {POLLY: "#e69f00", GCC: "#999999", INTEL: "#cc79a7", OPENBLAS: "#009e73", OURS: "#0072b2"}


@dataclass
class Result:
    """One program at one size."""

    name: str
    group: str
    size: str
    builds: dict[str, Build]
    differs: list[str] = field(default_factory=list)
    added_compile_s: dict[str, float] = field(default_factory=dict)

    @property
    def title(self) -> str:
        return f"{self.name} ({self.size})"

    @property
    def failed(self) -> bool:
        return any(self.builds[variant].error for variant in (PLAIN, BASELINE, OURS) if variant in self.builds)

    def speedup(self, variant: str, over: str = PLAIN) -> float | None:
        if over == BEST_RIVAL:
            return min(filter(None, (self.speedup(variant, rival) for rival in RIVALS)), default=None)
        time, base = (self.builds.get(name, Build()).run_s for name in (variant, over))
        return base / time if base and time else None

    def cell(self, variant: str) -> str:
        if not (build := self.builds.get(variant)):
            return ""
        if build.error or build.run_s is None:
            return (build.error or "not timed").replace("|", "/")
        ratio = self.speedup(variant)
        text = f"{ratio:.2f}x" if ratio and variant != PLAIN else f"{build.run_s:.3f} s"
        text += "*" if variant in self.differs else "=" if build.unchanged else ""
        return f"{text} ({build.flops / build.run_s / 1e9:.1f} GF/s)" if build.flops and build.run_s else text


def relative(ratio: float | None, over: str) -> str:
    return "" if ratio is None else f"{ratio:.0%}" if over == OPENBLAS else f"{ratio:.2f}x"


def summary(results: list[Result]) -> str:
    rows = []
    pairs = [*((OURS, over) for over in LABELS if over != OURS), *((rival, PLAIN) for rival in (POLLY, *RIVALS))]
    for group, size in sorted({(result.group, result.size) for result in results}):
        members = [result for result in results if (result.group, result.size) == (group, size)]
        for variant, over in pairs:
            if ratios := {member.name: ratio for member in members if (ratio := member.speedup(variant, over))}:
                lowest, name = min((ratio, name) for name, ratio in ratios.items())
                mean, worst = relative(geometric_mean(ratios.values()), over), f"{relative(lowest, over)} {name}"
                rows.append([f"{group}, {size}", f"{LABELS[variant]} / {LABELS[over]}", str(len(ratios)), mean, worst])
    return table(["Programs", "Ratio", "Count", "Geometric mean", "Worst"], rows)


def details(results: list[Result]) -> str:
    shown = [variant for variant in VARIANTS if any(variant in result.builds for result in results)]
    rivals = [variant for variant in (POLLY, OPENBLAS, BASELINE) if variant in shown]
    rivals += [BEST_RIVAL] * any(rival in shown for rival in RIVALS)
    optimizers = [variant for variant in (POLLY, BASELINE, OURS) if variant in shown]
    titles = ["Program", *(LABELS[variant] for variant in shown)]
    titles += [f"{'Of' if over == OPENBLAS else 'Over'} {LABELS[over]}" for over in rivals]
    titles += [f"Build, {LABELS[variant]}" for variant in optimizers]
    rows = []
    for result in results:
        ratios = [relative(result.speedup(OURS, over), over) for over in rivals]
        added = [f"{s:+.2f} s" if (s := result.added_compile_s.get(name)) else "" for name in optimizers]
        rows.append([result.title, *map(result.cell, shown), *ratios, *added])
    return table(titles, rows)


def chart(results: list[Result]) -> str:
    """Bars from 1x on a logarithmic axis."""
    ratios = [ratio for result in results for variant in COLORS if (ratio := result.speedup(variant))]
    low, high = math.floor(math.log2(min([0.5, *ratios]))), math.ceil(math.log2(max([2, *ratios])))
    left, span, top, bar = 260, 600, 60, 7
    step = bar * (len(COLORS) + 1)
    bottom = top + step * len(results)

    def x(ratio: float) -> float:
        return round(left + span * (math.log2(ratio) - low) / (high - low), 1)

    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{left + span + 40}" height="{bottom + 10}"'
        ' font-family="sans-serif" font-size="12">',
        '<rect width="100%" height="100%" fill="white"/>',
        '<text x="10" y="22" font-weight="bold">Speedup over the plain build</text>',
    ]
    for index, (variant, color) in enumerate(COLORS.items()):
        parts.append(f'<text x="{left + 110 * index}" y="22" fill="{color}">&#9632; {LABELS[variant]}</text>')
    for tick in (2.0**power for power in range(low, high + 1)):
        parts.append(f'<path d="M{x(tick)} {top - 5}V{bottom}" stroke="{"black" if tick == 1 else "#ddd"}"/>')
        parts.append(f'<text x="{x(tick)}" y="{top - 10}" text-anchor="middle">{tick:g}x</text>')
    for row, result in enumerate(results):
        y = top + row * step
        parts.append(f'<text x="{left - 10}" y="{y + step // 2}" text-anchor="end">{escape(result.title)}</text>')
        for index, (variant, color) in enumerate(COLORS.items()):
            if ratio := result.speedup(variant):
                path = f"M{x(1)} {y + bar * index + bar / 2}H{x(ratio)}"
                parts.append(f'<path d="{path}" stroke="{color}" stroke-width="{bar - 1}"/>')
    return "\n".join([*parts, "</svg>\n"])


def write(folder: Path, setup: dict[str, str], results: list[Result]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    figures = {"setup": setup, "results": [asdict(result) for result in results]}
    (folder / "results.json").write_text(json.dumps(figures, indent=1) + "\n")
    lines = [
        "# Benchmark results\n",
        *(f"- {key}: {value}" for key, value in setup.items() if value),
        "\nA mean leaves out programs for which either side failed or timed out.\n",
        summary(results),
        "Ratios are speedups over the plain build. `*`: different output. `=`: the same binary.",
        "Build columns give the compile time added to the plain build.\n",
        details(results),
        "![Speedups](results.svg)\n",
    ]
    (folder / "results.md").write_text("\n".join(lines))
    (folder / "results.svg").write_text(chart(results))
