"""Install oed in a new environment outside the checkout, and serve every built-in study from it.

Usage: python .ci/check_wheel.py [WHAT PIP SHOULD INSTALL]. By default, a wheel built from here.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
import time
import venv
from pathlib import Path
from typing import Any
from urllib.request import Request, urlopen

ROOT = Path(__file__).parents[1]
TOKEN = "a-token-for-checking-the-wheel"
Command = list[str | Path]


def install(folder: Path, source: str | Path | None) -> Path:
    if source is None:
        command: Command = [sys.executable, "-m", "build", "--wheel", "--outdir", folder, ROOT]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        (source,) = folder.glob("*.whl")
    venv.create(folder / "env", with_pip=True)
    pinned = [line for line in (ROOT / "requirements.txt").read_text().splitlines() if "==" in line]
    (folder / "pins.txt").write_text("\n".join(pinned))
    pins: Command = ["--constraint", folder / "pins.txt"]
    subprocess.run([folder / "env/bin/pip", "install", "--quiet", *pins, source], check=True)
    return folder / "env/bin"


def fetch(url: str, body: Any = None) -> str:
    data = None if body is None else json.dumps(body).encode()
    with urlopen(Request(url, data, {"Authorization": f"Bearer {TOKEN}"}), timeout=120) as reply:
        return reply.read().decode()


def check(base: str, name: str, programs: Path, folder: Path) -> None:
    bots: Command = [programs / "oed", "bots", f"{base}/s/{name}", "--live", "-n", "2"]
    subprocess.run(bots, cwd=folder, check=True, stdout=subprocess.DEVNULL)
    deadline = time.monotonic() + 120
    while (summary := json.loads(fetch(f"{base}/api/v1/studies/{name}/summary")))["behind"]:
        assert time.monotonic() < deadline, f"{name} never caught up"
        time.sleep(0.2)
    assert summary["responses_used"] >= 2, summary
    presenter = json.loads(fetch(f"{base}/api/v1/studies/{name}/visits", {}))["presenter"]
    pages = fetch(f"{base}/s/{name}") + fetch(f"{base}/dashboard/studies/{name}")
    files = re.findall(r'(?:src|href)="(/[^"]+\.(?:js|css)[^"]*)"', pages)
    assert files and all(fetch(base + path) for path in [*files, *filter(None, [presenter])])
    assert "layout" in fetch(f"{base}/dashboard/studies/{name}/charts")
    print(f"{name}: served")


def main(source: str | None = None) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        programs = install(folder, source)
        subprocess.run([programs / "oed", "new", "mine"], cwd=folder, check=True)
        assert (folder / "mine/Procfile").read_text() == (ROOT / "Procfile").read_text()
        listing: Command = [programs / "python", "-c", "import oed; print(*oed.built_in_names())"]
        names = subprocess.check_output(listing, cwd=folder, text=True).split()
        command: Command = [programs / "oed", "serve", *names, "--port", "0"]
        settings = {"PATH": os.environ["PATH"], "OED_ADMIN_TOKEN": TOKEN}
        with subprocess.Popen(
            command, cwd=folder, env=settings, stdout=subprocess.PIPE, text=True
        ) as server:
            try:
                assert server.stdout
                base = re.findall(r"http://[^/]+", server.stdout.readline())[0]
                for name in names:
                    check(base, name, programs, folder)
            finally:
                server.terminate()


if __name__ == "__main__":
    main(*sys.argv[1:])
