"""Reads the plugin's remarks from a YAML optimization record."""

import re
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Remark:
    kind: str
    pass_name: str
    name: str
    function: str
    line: int
    message: str

    @property
    def nest_line(self) -> int:
        """A refusal stands at its cause, and names the nest's line if that is another."""
        named = re.match(r"loop nest at line (\d+)", self.message)
        return int(named[1]) if named else self.line


def field(entry: str, key: str) -> str:
    values = re.findall(rf"(?m)^[ -]*{key}: +(.*)", entry)
    return "".join(value[1:-1].replace("''", "'") if value[0] in "'\"" else value for value in values)


def parse(entry: str) -> Remark:
    line = re.search(r"\bLine: (\d+)", entry)
    return Remark(
        kind=entry.split()[0],
        pass_name=field(entry, "Pass"),
        name=field(entry, "Name"),
        function=field(entry, "Function"),
        line=int(line[1]) if line else 0,
        message=field(entry, "String"),
    )


def read(record: Path) -> list[Remark]:
    return [parse(entry) for entry in re.split(r"(?m)^--- !", record.read_text())[1:]]


def verdicts(remarks: list[Remark]) -> list[str]:
    """For each nest `Optimized`, or else the name of its first refusal."""
    nests: dict[tuple[str, int], str] = {}
    for remark in remarks:
        if remark.pass_name == "polly" and remark.kind == "Passed":
            nests[remark.function, remark.nest_line] = "Optimized"
        elif remark.pass_name == "polly" and remark.kind == "Missed":
            nests.setdefault((remark.function, remark.nest_line), remark.name)
    return list(nests.values())
