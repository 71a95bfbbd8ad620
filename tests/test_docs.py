"""Every example in the docs runs, in the order of its page, unless a comment above it says what it needs."""

import os
import re
import shlex
import sys
from pathlib import Path

import pytest

from count2query.cli.main import make_parser
from tests.support import ROOT, needs_all_of_pyserini, process

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"(?:<!-- (.*?) -->\n)?```(sh|python|console)\n((?s:.*?))```")


def can_run(needs):
    assert not needs or needs.startswith(("needs ", "run by "))
    return not needs or (needs == "needs all of Pyserini" and not needs_all_of_pyserini.args[0])


@pytest.mark.parametrize("page", [page for page in PAGES if BLOCK.search(page.read_text())], ids=lambda page: page.name)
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
