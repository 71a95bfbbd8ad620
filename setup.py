"""Adds one step to the build that setup.cfg describes: compile the kernels, so that the first command need not."""

import configparser
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from setuptools import setup
from setuptools.command.build_py import build_py

# The libraries that the kernels' modules import. They must be the releases that the package will run with.
IMPORTED_BY_KERNELS = {"numba", "numpy", "orjson", "PyStemmer", "regex", "scipy", "tqdm", "xopen", "zlib-ng"}
SOURCE = Path(__file__).parent


class BuildWithKernels(build_py):
    def run(self) -> None:
        super().run()
        root = SOURCE if self.editable_mode else Path(self.build_lib)
        packaged = root / "expander" / "compiled"  # see expander/cache.py
        shutil.rmtree(packaged, ignore_errors=True)
        with tempfile.TemporaryDirectory() as home:
            code = "from count2query.commands.compile import compile_kernels; compile_kernels(portable=False)"
            environment = {**os.environ, "XDG_CACHE_HOME": home, "PYTHONDONTWRITEBYTECODE": "1"}
            subprocess.run([sys.executable, "-c", code], cwd=root, env=environment, check=True)
            Path(home, "count2query").move(packaged)


def build_requirements() -> list[str]:
    settings = configparser.ConfigParser()
    settings.read(SOURCE / "setup.cfg")
    requirements = settings["options"]["install_requires"].split()
    return [line for line in requirements if re.split(r"[<>=~]", line)[0] in IMPORTED_BY_KERNELS]


setup(cmdclass={"build_py": BuildWithKernels}, setup_requires=build_requirements())
