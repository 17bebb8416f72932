"""Command-line options that several harnesses have."""

import argparse
from pathlib import Path

from .paths import PLUGIN


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError(f"{text!r} is not a positive integer")
    return int(text)


def plugin_file(text: str) -> Path:
    if not Path(text).is_file():
        raise argparse.ArgumentTypeError(f"no plugin at {text}: run `cargo build --release`")
    return Path(text).resolve()


def add_plugin(parser: argparse.ArgumentParser) -> None:
    """Some runs need no plugin, so checking it is left to `require_plugin`."""
    parser.add_argument("--plugin", type=Path, default=PLUGIN, help="the plugin (default: the release build)")


def require_plugin(parser: argparse.ArgumentParser, plugin: Path) -> Path:
    try:
        return plugin_file(str(plugin))
    except argparse.ArgumentTypeError as error:
        parser.error(str(error))
