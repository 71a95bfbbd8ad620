import shutil
import sys
from pathlib import Path

from tests.support import ROOT, process


def test_an_installed_wheel_runs_the_whole_job(tmp_path):
    """Built from a copy of the working tree, with the tools that are here, so it needs no network."""
    unwanted = shutil.ignore_patterns(".*", "__pycache__", "*.egg-info", "build", "compiled", "runs", "indexes")
    shutil.copytree(ROOT, "source", ignore=unwanted)
    pip = [sys.executable, "-m", "pip", "--quiet"]
    process(*pip, "wheel", "--no-deps", "--no-index", "--no-build-isolation", "./source", check=True)
    [wheel] = Path().glob("*.whl")
    process(*pip, "install", "--no-deps", "--no-index", "--target", "site", wheel, check=True)
    assert Path("site/expander/methods/ranked/built_in.json").is_file()
    installed = {"PYTHONPATH": str(tmp_path / "site"), "XDG_CACHE_HOME": str(tmp_path / "cache")}
    home = process(sys.executable, "-c", "import lucene_fields; print(lucene_fields.__file__)", env=installed)
    assert home.stdout.startswith(str(tmp_path / "site"))
    assert "labels.run" in process("site/bin/count2query", "demo", env=installed, check=True).stdout.split("$")[-1]
    assert [path.suffix for path in Path("cache/count2query").iterdir()] == [".jar"]  # the wheel has the kernels
