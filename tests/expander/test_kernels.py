import numba
import numpy as np

from expander.kernels.top_k import kth_highest, top_k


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
