"""Opens a page in headless Chromium, and prints what each JavaScript expression gives there."""

import argparse
import http.client
import json
import os
import re
import shutil
import subprocess
from pathlib import Path

FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--window-size=1280,900",
    *(["--no-sandbox"] if os.geteuid() == 0 else []),
]
PRELUDE = "const all = selector => [...document.querySelectorAll(selector)];"


def call(port: int, method: str, path: str, body: object = None) -> object:
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=120)
    connection.request(method, path, None if body is None else json.dumps(body))
    response = connection.getresponse()
    value = json.load(response)["value"]
    if response.status != http.client.OK:
        raise SystemExit(f"{path}: {value['message']}")
    return value


def browse(port: int, page: Path, expressions: list[str]) -> None:
    options = {"goog:chromeOptions": {"binary": shutil.which("chromium"), "args": FLAGS}}
    started = call(port, "POST", "/session", {"capabilities": {"alwaysMatch": options}})
    assert isinstance(started, dict)
    session = f"/session/{started['sessionId']}"
    try:
        call(port, "POST", f"{session}/url", {"url": page.resolve().as_uri()})
        for expression in expressions:
            script = {"script": f"{PRELUDE} return {expression}", "args": []}
            print(json.dumps(call(port, "POST", f"{session}/execute/sync", script)))
    finally:
        call(port, "DELETE", session)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("page", type=Path)
    parser.add_argument("expressions", type=Path, help="a file whose lines that start with `> ` are evaluated")
    args = parser.parse_args()
    expressions = [line[2:] for line in args.expressions.read_text().splitlines() if line.startswith("> ")]
    with subprocess.Popen(["chromedriver", "--port=0"], stdout=subprocess.PIPE, text=True) as driver:
        try:
            announced = (re.search(r"successfully on port (\d+)", line) for line in driver.stdout or [])
            browse(int(next(filter(None, announced))[1]), args.page, expressions)
        finally:
            driver.terminate()


if __name__ == "__main__":
    main()
