"""The decorators that compile Python with Numba: `kernel`, and `inlined` or `exact` for a kernel's helpers."""

import hashlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numba
from llvmlite import binding as llvm
from numba.extending import register_jitable

from expander.cache import cache_folder

_config: Any = numba.config  # its settings are made when it is imported, so a type checker cannot see them
# `_nrt=False` turns off reference counting, which otherwise costs an atomic add for each slice of an array.
# The option is private, so setup.cfg bounds Numba's version. Without it `expand` takes 1.2 to 1.3 times as long.
_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy"}


def kernel[F: Callable[..., Any]](function: F) -> F:
    """Compile a function that Python calls. It runs without the GIL, and cannot allocate: callers pass it room."""
    usual_folder = _config.CACHE_DIR
    _config.CACHE_DIR = str(_kernel_cache(function.__module__.partition(".")[0]))  # read once, by the decorator
    try:
        return numba.njit(cache=True, nogil=True, fastmath={"contract"}, **_OPTIONS)(function)
    finally:
        _config.CACHE_DIR = usual_folder


def inlined[F: Callable[..., Any]](function: F) -> F:
    """Compile a helper into each kernel that calls it."""
    return register_jitable(forceinline=True, **_OPTIONS)(function)


def exact[F: Callable[..., Any]](function: F) -> F:
    """`inlined`, for arithmetic that must round after every operation, so that no multiply and add are fused."""
    return register_jitable(forceinline=True, fastmath=False, **_OPTIONS)(function)


@cache
def _kernel_cache(package: str) -> Path:
    """A folder named after all the sources of a kernel's `package` and of this one, and after the machine.

    Numba notices a change to a kernel's own file only. But helpers and constants from other files are compiled
    into the kernel too, so any change to those must start a new cache. And unlike machines that share a
    home would write to the same files of Numba's at once, and could then load each other's code.
    """
    processor = llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten(), _config.CPU_NAME, _config.CPU_FEATURES
    digest = hashlib.sha256(repr((processor, numba.__version__, _config.BOUNDSCHECK)).encode())
    installed = Path(__file__).parents[2]
    for name in sorted({package, __name__.partition(".")[0]}):
        for source in sorted((installed / name).rglob("*.py")):
            digest.update(source.read_bytes())
    return Path(_config.CACHE_DIR or cache_folder(), f"kernels-{digest.hexdigest()[:16]}")
