"""How kernels are compiled and cached. Most of these run a small module of their own in a new process."""

import os
import platform
import sys
import time
from pathlib import Path

import numpy as np
import pytest

from expander import cache
from expander.kernels.arrays import total_length
from tests.support import process, python

HELPERS = '''
from expander.kernels.compiling import inlined

STEP = 1

@inlined
def weighted(value):
    """Twice the value, and a step."""
    return 2 * value + STEP

def not_in_a_kernel():
    return 0
'''
KERNEL = """
import numpy as np

import helpers
from expander.kernels.arrays import Int64s
from expander.kernels.compiling import kernel

@kernel
def total(values: Int64s) -> int:
    result = 0
    for value in values:
        result += helpers.weighted(value)
    return result
"""
CALL = "from summing import *; print(total(np.arange(100)))"


@pytest.fixture
def summed(tmp_path):
    """Calls the kernel in a new process. Gives its result, and whether anything was compiled."""
    Path("helpers.py").write_text(HELPERS)
    Path("summing.py").write_text(KERNEL)

    def run(code=CALL, **env):
        env = {"XDG_CACHE_HOME": str(tmp_path / "cache"), "PYTHONDONTWRITEBYTECODE": "1", **env}
        result = process(sys.executable, "-c", code, env=env)
        assert result.returncode == 0, result.stderr
        assert result.stderr.count("\n") == result.stderr.count("compiling for this") <= 1
        return int(result.stdout), bool(result.stderr)

    return run


def edit(name, old, new):
    assert old in Path(name).read_text()
    Path(name).write_text(Path(name).read_text().replace(old, new))


def test_only_a_change_to_its_code_compiles_a_kernel_again(summed):
    assert [summed(), summed()] == [(10_000, True), (10_000, False)]
    edit("helpers.py", "Twice the value, and a step.", "Other words,\n\n    on more lines.")
    edit("helpers.py", "return 0", "return 1  # a comment")
    edit("summing.py", "    result = 0", '    """A new docstring."""\n    result = 0')
    assert summed() == (10_000, False)
    edit("helpers.py", "STEP = 1", "STEP = 2")
    assert summed() == (10_100, True)
    edit("helpers.py", "2 * value", "3 * value")
    assert summed() == (15_050, True)


def test_a_damaged_file_is_compiled_again(summed):
    summed()
    [file] = Path("cache").glob("*/summing.total-*/*")
    code = bytearray(file.read_bytes())
    code[len(code) // 2] ^= 1
    file.write_bytes(code)
    assert summed() == (10_000, True)


def test_a_portable_cache_serves_other_processors_and_needs_no_writing(summed):
    compile_portable = "from expander.kernels import compiling as c; c.compile_for(c.processors.portable_processors())"
    assert summed(f"import summing; {compile_portable}; {CALL}") == (10_000, True)
    read_only = "import tempfile; tempfile.TemporaryFile = lambda **where: open('/proc/nothing', 'w')"  # root may write
    assert summed(f"{read_only}; {CALL}", NUMBA_CPU_NAME="generic") == (10_000, False)


@pytest.mark.skipif(platform.machine() != "x86_64", reason="needs x86-64")
@pytest.mark.parametrize(
    ("features", "levels"),
    [("+sse4.2,+avx", "2"), ("+avx,+avx2,+bmi,+bmi2,+f16c,+fma,+lzcnt,+movbe,+xsave,+avx512f,-avx512vl", "32")],
)
def test_a_processor_gets_only_code_that_it_can_run(features, levels):
    code = "from expander.kernels.processors import *; print(*(each.file_name for each in runnable_here()))"
    own, *portable = python(code, env={"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": features}).split()
    assert own.startswith("haswell-")
    assert portable == [f"x86-64-v{level}" for level in levels]


def test_old_entries_do_not_pile_up(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "writable_folder", lambda: tmp_path)
    days_unused = {f"kernel-{day:016x}": day for day in range(6)} | {f"plugin-{0:016x}.jar": 1, "notes": 99}
    days_unused |= {f"renamed-{0:016x}": 31}
    for name, days in days_unused.items():
        Path(name).touch() if "." in name else Path(name, "code").mkdir(parents=True)
        os.utime(name, (0, time.time() - days * 24 * 3600))
    assert cache.find(f"kernel-{5:016x}", "code")
    cache.remove_unused()
    assert sorted(os.listdir()) == [*(f"kernel-{day:016x}" for day in (0, 1, 5)), "notes", f"plugin-{0:016x}.jar"]


@pytest.mark.parametrize(
    "offsets",
    [np.arange(4, dtype=np.int32), np.arange(4.0), np.arange(8)[::2], np.zeros((4, 1), np.int64), 3, (np.arange(4),)],
)
def test_an_argument_of_another_type_is_refused(offsets):
    rows = np.arange(3, dtype=np.uint32)
    assert total_length(rows, np.arange(4)) == total_length(rows, np.frombuffer(np.arange(4).tobytes(), np.int64)) == 3
    with pytest.raises(TypeError, match="as offsets"):
        total_length(rows, offsets)


def test_compile_finds_every_kernel():
    code = """
import importlib, pkgutil
import count2query.commands.compile as command
from expander.kernels import compiling
command.compile_for = lambda processors: None
command.compile_kernels(portable=True)
found = len(compiling._kernels)
for package in map(importlib.import_module, ["expander", "lucene_fields", "count2query"]):
    for module in pkgutil.walk_packages(package.__path__, package.__name__ + "."):
        needs_torch = module.name in ("expander.neural.onnx_model", "expander.neural.sentence_model")
        if module.name.split(".")[1] not in ("__main__", "reranking", "adapters") and not needs_torch:
            importlib.import_module(module.name)
print(found, len(compiling._kernels))
"""
    found, defined = map(int, python(code).split())
    assert found == defined > 30


def test_bounds_checks_reach_kernels_and_intrinsics(tmp_path):
    """CI runs the kernels' tests again with these checks on, which is worth nothing unless they work."""
    Path("overrun.py").write_text("""
import numpy as np
from expander.kernels.arrays import UInt8s
from expander.kernels.compiling import kernel
from expander.kernels.intrinsics import load_uint64

@kernel
def read(array: UInt8s, at: int, wide: bool):
    return load_uint64(array, at) if wide else array[at]

def main():
    for at, wide in (15, False), (16, False), (8, True), (9, True):
        try:
            print(read(np.zeros(32, np.uint8)[:16], at, wide))
        except IndexError:
            print("refused")
""")
    env = {"NUMBA_BOUNDSCHECK": "1", "XDG_CACHE_HOME": str(tmp_path)}
    assert python("import overrun; overrun.main()", env=env).split() == ["0", "refused", "0", "refused"]
