import shutil
from pathlib import Path

import numba
import numpy as np

from expander.kernels.top_k import kth_highest, top_k
from tests.support import ROOT, python


def test_top_k_equals_sorting():
    call_top_k = numba.njit(lambda scores, k, chosen: top_k(scores, k, chosen))
    call_kth = numba.njit(lambda bits, k: kth_highest(bits, k))
    rng = np.random.default_rng(3)
    for _ in range(500):
        levels = rng.integers(0, rng.choice([3, 1000]), rng.integers(0, 80))
        scores = (levels * rng.choice([1e-30, 1, 1e30])).astype("f4")
        k, chosen = int(rng.integers(0, 90)), np.zeros(len(scores) + 1, np.uint32)
        expected = [index for index in np.argsort(-scores, kind="stable")[:k] if scores[index] > 0]
        assert chosen[: call_top_k(scores, k, chosen)].tolist() == sorted(expected)
        if 0 < k <= len(scores):
            assert call_kth(scores.view(np.int32), k) == np.sort(scores)[-k].view(np.int32)


def test_a_changed_helper_in_another_file_is_compiled_again(tmp_path):
    shutil.copytree(ROOT / "expander", "expander", ignore=shutil.ignore_patterns("__pycache__"))
    code = """
import numpy as np
from expander.kernels.arrays import Ragged
from expander.training import document_frequencies
counts = np.zeros(2, np.int64)
document_frequencies.add_frequencies(Ragged(np.array([0, 1]), np.array([0, 2])), counts)
print(counts, len(document_frequencies._add_frequencies.stats.cache_hits))
"""
    env = {"PYTHONPATH": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path / "cache")}
    assert [python(code, env=env) for _ in range(2)] == ["[1 1] 0", "[1 1] 1"]
    helper = Path("expander/kernels/arrays.py")
    helper.write_text(helper.read_text().replace("ragged.offsets[row] :", "ragged.offsets[row] + 1 :"))
    assert python(code, env=env) == "[0 1] 0"


def test_bounds_checks_reach_kernels_and_intrinsics(tmp_path):
    """CI runs the kernels' tests again with these checks on, which is worth nothing unless they work."""
    Path("overrun.py").write_text("""
import numpy as np
from expander.kernels.compiling import kernel
from expander.kernels.intrinsics import load_uint64

@kernel
def read(array, at, wide):
    return load_uint64(array, at) if wide else array[at]

for at, wide in (15, False), (16, False), (8, True), (9, True):
    try:
        print(read(np.zeros(32, np.uint8)[:16], at, wide))
    except IndexError:
        print("refused")
""")
    env = {"NUMBA_BOUNDSCHECK": "1", "XDG_CACHE_HOME": str(tmp_path)}
    assert python("import overrun", env=env).split() == ["0", "refused", "0", "refused"]


def test_unlike_processors_share_no_cache_file():
    code = """
import sys, llvmlite.binding
llvmlite.binding.get_host_cpu_name = lambda: sys.argv[1]
from expander.kernels.arrays import total_length
print(total_length.stats.cache_path)
"""
    assert python(code, "znver3") == python(code, "znver3") != python(code, "skylake")
