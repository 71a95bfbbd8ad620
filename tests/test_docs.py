"""Every example in the docs runs, in the order of its page, unless a comment above it says what it needs."""

import os
import re
import shlex
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

from count2query.cli.main import make_parser
from tests.support import ROOT, process

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"(?:<!-- (.*?) -->\n)?```(sh|python|console)\n((?s:.*?))```")


ALL_OF_PYSERINI = "needs all of Pyserini"


def can_run(needs):
    assert not needs or needs.startswith(("needs ", "run by "))
    return not needs or (needs == ALL_OF_PYSERINI and find_spec("torch"))


def case_of(page):
    """CI runs the marked pages a second time, with torch."""
    return pytest.param(page, id=page.name, marks=[pytest.mark.more_with_torch] * (ALL_OF_PYSERINI in page.read_text()))


@pytest.mark.parametrize("page", [case_of(page) for page in PAGES if BLOCK.search(page.read_text())])
def test_the_examples_run(page, demo):
    blocks = BLOCK.findall(page.read_text())
    runnable = [(language, code) for needs, language, code in blocks if can_run(needs)]
    if not runnable:
        pytest.skip(f"each of its examples {' or '.join(sorted({needs for needs, _, _ in blocks}))}")
    env = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    for language, code in runnable:
        if language == "console":
            for step in code.split("$ ")[1:]:
                command, _, shown = step.partition("\n")
                assert process("bash", "-c", command, env=env).stdout.strip() == shown.strip()
            continue
        if "from pyserini" in code:
            code = f"from eval.offline_pyserini import skip_download; skip_download()\n{code}"
        result = process(*(["bash", "-ec"] if language == "sh" else [sys.executable, "-c"]), code, env=env)
        assert result.returncode == 0, f"{code}\n{result.stderr}"


def test_the_examples_that_cannot_run_here_have_real_flags():
    blocks = [code for page in PAGES for needs, _, code in BLOCK.findall(page.read_text()) if needs]
    commands = [line for code in blocks for line in re.findall(r"^count2query (.*)", code.replace("\\\n", ""), re.M)]
    assert len(commands) > 3
    for command in commands:
        make_parser().parse_args(shlex.split(command, comments=True))


def test_links_lead_somewhere():
    links = [(page, link) for page in PAGES for link in re.findall(r"\]\((?!https:)([^)#]+)", page.read_text())]
    assert len(links) > 5
    assert [link for page, link in links if not (page.parent / link).exists()] == []
