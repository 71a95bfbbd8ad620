"""Every example in the docs runs, in the order of its page, unless a comment above it says what it needs."""

import os
import re
import sys
from pathlib import Path

import pytest

from tests.support import ROOT, needs_pyserini_2_3, process

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"(?:<!-- (.*?) -->\n)?```(sh|python|console)\n((?s:.*?))```")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_run(page, demo):
    env = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    for needs, language, code in BLOCK.findall(page.read_text()):
        assert not needs or needs.startswith(("needs ", "run by "))
        if needs and (needs != "needs pyserini 2.3.0" or needs_pyserini_2_3.args[0]):
            continue
        if language == "console":
            for step in code.split("$ ")[1:]:
                command, _, shown = step.partition("\n")
                assert process("bash", "-c", command, env=env).stdout.strip() == shown.strip()
            continue
        result = process(*(["bash", "-ec"] if language == "sh" else [sys.executable, "-c"]), code, env=env)
        assert result.returncode == 0, f"{code}\n{result.stderr}"


def test_links_lead_somewhere():
    links = [(page, link) for page in PAGES for link in re.findall(r"\]\((?!https:)([^)#]+)", page.read_text())]
    assert len(links) > 5
    assert [link for page, link in links if not (page.parent / link).exists()] == []
