"""Where things are in the checkout."""

import os
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BENCH = ROOT / "bench"
TARGET = ROOT / os.environ.get("CARGO_TARGET_DIR", "target")
PLUGIN = TARGET / "release/libpolly_rs.so"
