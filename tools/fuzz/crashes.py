"""Give the plugin programs from csmith and llvm-stress, which know nothing of what it expects."""

import argparse
import re
import shutil
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from enum import Enum
from pathlib import Path
from random import Random

from ..compilers import plugin_flags
from ..options import require_plugin
from ..process import Finished, exit_with
from .arguments import add_common
from .commands import COMPILER
from .faults import RUN_LIMIT_S, Faulty, Workspace, check_memory, check_remarks, check_time
from .settings import compiler_flags, libraries, plugin_options

CSMITH_HEADERS = "/usr/include/csmith"
# Csmith does not promise that its programs end.
PATIENCE_S = 1
# Nests with any of these are left alone, so most programs go without.
CSMITH_OBSTACLES = ("volatiles", "jumps", "bitfields", "unions", "pointers")
PASSES = ("polly", "polly-value-opt", "polly-address-opt", "polly-dce", "polly-invariant-load-hoisting", "polly-inline")


class Verdict(Enum):
    CHANGED = "changed"
    UNCHANGED = "unchanged"
    SKIPPED = "skipped"  # It fails without the plugin too.
    FAULTY = "faulty"


def _judge_build(plain: Finished, build: Finished, changed: bool) -> Verdict:
    check_remarks(build)
    # Nearly all of such a program ends up in one function, so the limits for one apply.
    check_memory(plain, build)
    check_time(plain, build)
    return Verdict.CHANGED if changed else Verdict.UNCHANGED


def csmith(seed: int, plugin: Path, case: Workspace) -> Verdict:
    rng = Random(seed)
    without = [f"--no-{feature}" for feature in CSMITH_OBSTACLES if rng.random() < 0.7]
    case.run("csmith", "csmith", "--seed", str(seed), "--max-funcs", "4", "--concise", *without, "-o", "program.c")
    common = [COMPILER, "-w", *compiler_flags(rng), f"-I{CSMITH_HEADERS}", "-fverify-intermediate-code", "program.c"]
    try:
        plain = case.run("plain compile", *common, "-o", "plain")
        expected = case.run("plain run", "./plain", limit_s=PATIENCE_S)
    except Faulty:
        return Verdict.SKIPPED
    options = plugin_options(rng)
    subject = [*plugin_flags(plugin, options), "-Rpass=polly", "-Rpass-missed=polly", "-fno-caret-diagnostics"]
    build = case.run("compile", *common, *subject, *libraries(options), "-o", "subject")
    actual = case.run("run", "./subject", limit_s=RUN_LIMIT_S)
    if actual.stdout != expected.stdout:
        raise Faulty("different output", f"plain:   {expected.stdout}subject: {actual.stdout}")
    return _judge_build(plain, build, "[-Rpass=polly" in build.stderr)


def stress(seed: int, plugin: Path, case: Workspace) -> Verdict:
    """The IR is full of undefined behaviour, so it is not run."""
    rng = Random(seed)
    case.run("llvm-stress", "llvm-stress-22", f"-seed={seed}", f"-size={rng.choice((50, 200, 600))}", "-o", "in.ll")
    common = ["opt-22", "-mtriple=x86_64-linux-gnu", "-verify-each", "in.ll", "-disable-output"]
    try:
        plain = case.run("plain compile", *common, "-passes=default<O2>")
    except Faulty:
        return Verdict.SKIPPED
    # Ours come first too, since LLVM's leave little of such code.
    passes = ",".join([*rng.sample(PASSES, len(PASSES)), "default<O2>"])
    subject = [f"-load-pass-plugin={plugin}", *plugin_options(rng), "-pass-remarks-missed=polly"]
    build = case.run("compile", *common, *subject, f"-passes={passes}", "-pass-remarks-output=remarks.yaml")
    changed = re.search(r"!Passed\nPass: +polly", (case.folder / "remarks.yaml").read_text())
    return _judge_build(plain, build, bool(changed))


GENERATORS = {"csmith": csmith, "llvm-stress": stress}


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/fuzz", description=__doc__)
    parser.add_argument("generator", choices=GENERATORS)
    add_common(parser, count=20, output="crashes")
    args = parser.parse_args()
    require_plugin(parser, args.plugin)
    if args.generator == "csmith" and not (shutil.which("csmith") and Path(CSMITH_HEADERS).is_dir()):
        parser.error("csmith is missing: install the packages csmith and libcsmith-dev")

    def one(seed: int) -> Verdict:
        case = Workspace(args.output.resolve() / f"{args.generator}-{seed}")
        try:
            verdict = GENERATORS[args.generator](seed, args.plugin.resolve(), case)
        except Faulty as faulty:
            print(f"{case.folder}: {faulty.fault.kind}\n{faulty.fault.detail}", flush=True)
            return Verdict.FAULTY
        shutil.rmtree(case.folder)
        return verdict

    with ThreadPoolExecutor(args.jobs) as pool:
        verdicts = Counter(pool.map(one, range(args.seed, args.seed + args.count)))
    print("programs:", ", ".join(f"{verdicts[verdict]} {verdict.value}" for verdict in Verdict))
    return int(verdicts[Verdict.FAULTY] > 0 or verdicts[Verdict.SKIPPED] == args.count)


if __name__ == "__main__":
    exit_with("fuzz", main)
