import os
import subprocess
import sys
from pathlib import Path

import pytest

from expander.errors import InputError
from lucene_fields.runtime import jdk
from tests.support import COMMAND, ROOT, process, python

SEARCH = "import sys, count2query; print(count2query.Searcher(sys.argv[1]).search('price of rice')[0].document.raw())"


def fake_jdk(path, version, compiler=True):
    (path / "bin").mkdir(parents=True)
    (path / "release").write_text(f'JAVA_VERSION="{version}"\n')
    if compiler:
        (path / "bin" / "javac").touch(0o755)
    return path


@pytest.fixture
def no_java(tmp_path, monkeypatch):
    monkeypatch.setattr(jdk, "USUAL_FOLDERS", [f"{tmp_path}/usual/*"])
    monkeypatch.setattr(sys, "prefix", str(tmp_path))
    monkeypatch.setenv("PATH", str(tmp_path / "on-path" / "bin"))
    monkeypatch.setenv("JAVA_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("CONDA_PREFIX", str(tmp_path / "conda"))


def test_each_place_is_searched_in_turn(no_java, tmp_path):
    for place in "usual/jdk", "on-path", "conda/lib/jvm", "home":
        assert fake_jdk(tmp_path / place, "21.0.1") == jdk.find()


def test_old_javas_and_bare_runtimes_are_passed_over(no_java, tmp_path):
    fake_jdk(tmp_path / "home", "17.0.15")
    fake_jdk(tmp_path / "on-path", "1.8.0_292")
    fake_jdk(tmp_path / "usual" / "runtime", "25", compiler=False)
    with pytest.raises(InputError, match="conda install -c conda-forge openjdk=21"):
        jdk.find()
    assert fake_jdk(tmp_path / "usual" / "jdk", "22") == jdk.find()


def test_two_processes_compile_the_plugin_at_once(tmp_path):
    env = {**os.environ, "XDG_CACHE_HOME": str(tmp_path), "PYTHONPATH": str(ROOT)}
    code = "from lucene_fields.runtime import jvm; print(jvm.lucene_version())"
    both = [subprocess.Popen([sys.executable, "-c", code], env=env, stdout=subprocess.PIPE) for _ in "ab"]
    first, second = (running.communicate()[0] for running in both)
    assert first == second != b""
    assert [path.suffix for path in (tmp_path / "count2query").iterdir()] == [".jar"]


def test_pyserini_may_be_imported_before_or_after(demo_index):
    home = {"JAVA_HOME": str(jdk.find())}
    before = python(f"import pyserini.pyclass; {SEARCH}", demo_index, env=home)
    assert before == python(f"{SEARCH}; import pyserini.pyclass", demo_index) != ""


def test_only_index_starts_java_and_nothing_imports_torch(demo):
    code = """
import sys
from count2query.cli.main import dispatch
dispatch("train --collection collection.tsv --queries queries.train.tsv --qrels qrels.train.txt".split()
         + "--method counts --output t".split())
dispatch("expand --collection collection.tsv --table t --output e".split())
open("run", "w").write("q1 Q0 p1 1 1 x")
dispatch("eval --qrels qrels.test.txt run".split())
assert "jnius" not in sys.modules
dispatch("index --input e --index i".split())
print("jnius" in sys.modules, "torch" in sys.modules, "huggingface_hub" in sys.modules)
"""
    assert python(code).endswith("True False False")
    search = "import sys, count2query; count2query.search('i', query='rice'); print('jnius' in sys.modules)"
    assert python(search) == "False"


def test_a_search_starts_java_only_to_fetch_text(demo, demo_index):
    code = """
import sys, count2query
count2query.search(sys.argv[1], "queries.test.tsv", "run")
[hit] = count2query.Searcher(sys.argv[1]).search("price of rice", 1)
print("jnius" in sys.modules, "rice" in hit.document.contents().lower(), "jnius" in sys.modules)
"""
    assert python(code, demo_index) == "False True True"


def test_help_imports_nothing_heavy():
    code = "import sys; from count2query.cli.main import make_parser; make_parser(); print('numpy' in sys.modules)"
    assert python(code) == "False"


def test_after_a_fork_a_searcher_searches_and_java_fails_at_once(demo_index):
    code = """
import os, signal, sys, count2query
searcher = count2query.Searcher(sys.argv[1])
searcher.doc("p1")
if os.fork() == 0:
    signal.alarm(20)
    print(len(searcher.search("rice")) > 0)
    try:
        searcher.doc("p1")
    except count2query.InputError as error:
        print(error, flush=True)
    os._exit(0)
os.wait()
"""
    assert python(code, demo_index).startswith("True\nJava does not survive a fork")


def test_the_locale_and_the_users_collector_change_nothing(demo_table):
    Path("çay.tsv").write_text("İ1\tIstanbul çayı\n", encoding="utf-8")
    env = {"LC_ALL": "C", "JAVA_TOOL_OPTIONS": "-XX:+UseG1GC -Duser.language=tr"}
    built = process(*COMMAND, "index", "--collection", "çay.tsv", "--table", demo_table, "--index", "dizin ı", env=env)
    assert built.returncode == 0, built.stderr
    found = process(*COMMAND, "search", "--index", "dizin ı", "--topics", "çay.tsv", "--output", "-", env=env)
    assert found.stdout.startswith("İ1 Q0 İ1 1 ")


@pytest.mark.parametrize(
    ("variable", "options"),
    [("COUNT2QUERY_JAVA_OPTIONS", options) for options in ("-Xmx16gb", "Xmx1g", "-Xmx1k", "'-Xmx1g")]
    + [("JAVA_TOOL_OPTIONS", "-XX:+UseFastGC")],
)
def test_a_mistyped_option_gets_one_line(variable, options, demo_index):
    result = process(*COMMAND, "search", "--index", demo_index, "--query", "rice", env={variable: options})
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (1, "", 1)
    assert variable in result.stderr


def test_with_no_writable_home_everything_is_compiled_in_a_temporary_folder(demo_table, tmp_path):
    Path("tmp").mkdir()
    env = {"HOME": "/proc/nobody", "XDG_CACHE_HOME": "", "TMPDIR": str(tmp_path / "tmp")}
    code = "import sys, count2query; count2query.start_java(); count2query.Table.load(sys.argv[1])"
    built = process(sys.executable, "-c", code, demo_table, env=env)
    assert (built.returncode, built.stderr.count("\n")) == (0, 1)
    assert "compiling for this run only" in built.stderr
    assert os.listdir("tmp") == []
