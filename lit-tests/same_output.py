"""Build a program without and with the plugin; require the same stdout and exit status.

Arguments that are not listed here go to the compiler, after the source. The program's first
five lines may add `FLAGS: <compiler flags>` and `POLLY: <plugin options>` in a comment.
The plugin build's diagnostics go to stderr and its program's output to stdout, for FileCheck.
"""

import argparse
import difflib
import itertools
import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

COMPILERS = {".c": "clang-22", ".ll": "clang-22", ".cpp": "clang++-22", ".f90": "flang-22", ".f": "flang-22"}
TIME_LIMIT_S = 120
SHOWN_LINES = 40
# What `-polly-trace` reports of a function.
PATHS = ("optimized", "fallback", "threaded", "straightened", "assigned")

Finished = subprocess.CompletedProcess[bytes]


class Failure(Exception):
    """Why the test fails."""


def text(output: bytes) -> str:
    return output.decode(errors="backslashreplace")


def directive(source: Path, key: str) -> list[str]:
    head = "\n".join(source.read_text().splitlines()[:5])
    found = re.search(rf"^(?://|[!;C]) {key}:(.*)$", head, re.MULTILINE)
    return shlex.split(found.group(1)) if found else []


def run(command: list[str]) -> Finished:
    try:
        return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=TIME_LIMIT_S, check=False)
    except subprocess.TimeoutExpired:
        raise Failure(f"no end after {TIME_LIMIT_S} s: {shlex.join(command)}") from None


def build(command: list[str], binary: Path) -> str:
    """Returns the compiler's diagnostics."""
    done = run([*command, "-o", str(binary)])
    if done.returncode:
        raise Failure(f"build failed: {shlex.join(command)}\n{text(done.stderr)}")
    return text(done.stderr)


def plain_command(source: Path, flags: list[str], scratch: Path) -> list[str]:
    compiler = COMPILERS[source.suffix]
    defaults = ["-module-dir", str(scratch)] if compiler == "flang-22" else ["-fverify-intermediate-code"]
    return [compiler, "-O2", *defaults, str(source), *flags, *directive(source, "FLAGS"), "-lm"]


def plugin_flags(args: argparse.Namespace) -> list[str]:
    options = ["-polly", *directive(args.source, "POLLY"), *shlex.split(" ".join(args.polly))]
    if args.expect_optimized_path or any(getattr(args, path) for path in PATHS):
        options.append("-polly-trace")
    # LLVM rejects some options when they are given twice.
    words = [word for option in dict.fromkeys(options) for word in ("-mllvm", option)]
    return [f"-fpass-plugin={args.plugin}", "-Rpass-missed=polly", *words]


def require_same(plain: Finished, polly: Finished) -> None:
    if plain.returncode < 0:
        raise Failure(f"the plain build died of signal {-plain.returncode}, so there is nothing to compare")
    if plain.returncode != polly.returncode:
        raise Failure(f"exit status {polly.returncode} with the plugin, {plain.returncode} without")
    if plain.stdout != polly.stdout:
        before, after = (text(done.stdout).splitlines(keepends=True) for done in (plain, polly))
        diff = difflib.unified_diff(before, after, "plain", "plugin", n=0)
        raise Failure("different output\n" + "".join(itertools.islice(diff, SHOWN_LINES)))


def require_paths(args: argparse.Namespace, stderr: str) -> None:
    taken = set(re.findall(r"polly: (\w+) (\S+)$", stderr, re.MULTILINE))
    seen = ", ".join(f"{path} {function}" for path, function in sorted(taken)) or "nothing"
    if args.expect_optimized_path and not any(path == "optimized" for path, _ in taken):
        raise Failure(f"no optimized path ran; the trace shows {seen}")
    for path in PATHS:
        if missing := [function for function in getattr(args, path) if (path, function) not in taken]:
            raise Failure(f"the {path} path never ran in {', '.join(missing)}; the trace shows {seen}")


def check(args: argparse.Namespace, flags: list[str], scratch: Path) -> None:
    command = plain_command(args.source, flags, scratch)
    build(command, scratch / "plain")
    diagnostics = build([*command, *plugin_flags(args)], scratch / "polly")
    print(diagnostics, end="", file=sys.stderr, flush=True)
    if re.search(r"remark: .*internal error", diagnostics):
        raise Failure("the plugin reported an internal error")
    plain, polly = run([str(scratch / "plain")]), run([str(scratch / "polly")])
    require_same(plain, polly)
    require_paths(args, text(polly.stderr))
    sys.stdout.buffer.write(polly.stdout)


def names(listed: str) -> list[str]:
    return listed.split(",")


def main() -> int:
    parser = argparse.ArgumentParser(prog="same_output", description=__doc__, allow_abbrev=False)
    parser.add_argument("source", type=Path)
    parser.add_argument("--plugin", type=Path, required=True)
    parser.add_argument("--polly", action="append", default=[], help="plugin options, as --polly='-a -b'")
    parser.add_argument("--expect-optimized-path", action="store_true", help="some guard must pass")
    for path in PATHS:
        parser.add_argument(
            f"--{path}", type=names, action="extend", default=[], metavar="F,G", help="each must take this path"
        )
    args, flags = parser.parse_known_args()
    if args.source.suffix not in COMPILERS or not args.source.is_file():
        parser.error(f"{args.source} is not a file ending in {', '.join(COMPILERS)}")
    with tempfile.TemporaryDirectory() as scratch:
        try:
            check(args, flags, Path(scratch))
        except Failure as failure:
            print(f"same_output: {failure}", file=sys.stderr)
            return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
