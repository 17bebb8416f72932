"""What Linux says about this machine's processor."""

import re
from pathlib import Path


def _info(key: str) -> str:
    info = Path("/proc/cpuinfo")
    found = re.search(rf"^{key}\s*: (.*)$", info.read_text(), re.MULTILINE) if info.exists() else None
    return found.group(1) if found else ""


def model() -> str:
    return _info("model name")


def features() -> set[str]:
    return set(_info("flags").split())
