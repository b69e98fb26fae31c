"""The manual's code runs, and its links lead somewhere."""

import re
import shlex
import subprocess
import sys
from urllib.request import urlopen

import pytest

from tests.fixtures.servers import BIN, ROOT, clean_environment
from tests.fixtures.services import free_port, wait_for

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page):
    return re.findall(r"^```(\w+)\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


def oed(line, folder):
    command = [BIN / "oed", *shlex.split(line)[1:]]
    done = subprocess.run(
        command, cwd=folder, env=clean_environment(), capture_output=True, text=True
    )
    assert done.returncode == 0, f"{line}\n{done.stdout}{done.stderr}"
    return done.stdout


@pytest.mark.parametrize(
    "name",
    [
        "README.md",
        *(
            f"docs/{n}.md"
            for n in (
                "studies",
                "responses",
                "ranking",
                "adapting",
                "learning",
                "stimuli",
                "arrays",
                "simulating",
                "paper",
                "people",
                "visits",
                "coming-from",
            )
        ),
    ],
)
def test_a_pages_examples_run(name, tmp_path):
    namespace = {}
    for language, code in blocks(ROOT / name):
        if language == "python":
            exec(compile(code, name, "exec"), namespace)
        elif code.startswith("oed "):
            oed(code, tmp_path)
    study = namespace["study"]
    assert study.rank()[0]["eig"] > 0


def test_the_hidden_groups_examples_run_and_give_what_the_page_says(tmp_path):
    code = dict(blocks(ROOT / "docs/groups.md"))
    exec(code["python"], {})
    _, *rows, command = code["console"].splitlines()
    (tmp_path / "sites.csv").write_text("\n".join(rows))
    assert re.search(r"Leeds, York \| Bath, Hull +0\.9994", oed(command[2:], tmp_path))


@pytest.mark.long
def test_the_tutorial_finds_the_model_that_its_bots_follow(tmp_path):
    folder, port, server, printed = tmp_path, str(free_port()), None, {}
    try:
        for language, code in blocks(ROOT / "docs/tutorial.md"):
            if code.startswith("# study.py"):
                (folder / "study.py").write_text(code)
            elif language == "python":
                subprocess.run([sys.executable, "-c", code], cwd=folder, check=True)
            # Each run takes seconds, and their number changes only the figures.
            code = re.sub(r"--runs \d+", "--runs 1", code.replace("8000", port))
            for line in code.splitlines() if language == "sh" else ():
                if line.startswith("cd "):
                    folder /= line[3:]
                elif line.startswith("oed serve"):
                    command = [BIN / "oed", *shlex.split(line)[1:]]
                    server = subprocess.Popen(command, cwd=folder, env=clean_environment())
                    wait_for(lambda: urlopen(f"http://127.0.0.1:{port}/healthz").read(), "oed", 120)
                else:
                    printed[line.split()[1]] = oed(line, folder)
    finally:
        if server:
            server.terminate()
            server.wait(30)
    assert "No problems found" in printed["check"]
    assert "30 participants, 90 responses" in printed["analyze"]
    assert printed["analyze"].index("logarithm") < printed["analyze"].index("power_law")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"), flags=re.S)
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", prose):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists(), link
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]
