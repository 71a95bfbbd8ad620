"""The decorators that compile Python with Numba: `kernel`, and `inlined` or `exact` for a kernel's helpers."""

import ast
import hashlib
import sys
import threading
from collections.abc import Callable, Sequence
from functools import cache, cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import Any, cast

import llvmlite
import numba
import numpy as np
from numba.core.registry import CPUDispatcher
from numba.extending import register_jitable

from expander import cache as disk_cache
from expander.errors import Interrupted
from expander.kernels import building, fingerprint, machine_code, processors, signatures
from expander.kernels.processors import Processor

# `_nrt=False` turns off reference counting, which otherwise costs an atomic add for each slice of an array.
# Without it `expand` takes 1.2 to 1.3 times as long.
_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy"}
_lock = threading.RLock()
_kernels: list[Kernel] = []  # of the modules that are imported so far


def kernel[F: Callable[..., Any]](function: F) -> F:
    """Compile a function that Python calls. It runs without the GIL, and cannot allocate: callers pass it room.

    Its annotations give the only types that it takes; see signatures.py.
    """
    return cast(F, Kernel(function))


def side_kernel[F: Callable[..., Any]](function: F) -> F:
    """A `kernel` that a plain `index` and `search` do not call, so that a first run need not wait for it."""
    return cast(F, Kernel(function, is_on_the_side=True))


def large_kernel[F: Callable[..., Any]](function: F) -> F:
    """A `kernel` with so many loops that unrolling them would take seconds, and would not make it faster."""
    return cast(F, Kernel(function, unrolls_loops=False))


def inlined[F: Callable[..., Any]](function: F) -> F:
    """Compile a helper into each kernel that calls it."""
    return register_jitable(**_set_options(function, forceinline=True))(function)


def exact[F: Callable[..., Any]](function: F) -> F:
    """`inlined`, for arithmetic that must round after every operation, so that no multiply and add are fused."""
    return register_jitable(**_set_options(function, forceinline=True, fastmath=False))(function)


def _set_options(function: Any, **options: Any) -> dict[str, Any]:
    function.numba_options = {**_OPTIONS, **options}
    return function.numba_options


def compile_for(wanted: Sequence[Processor]) -> None:
    """Compile the kernels that are imported, unless the cache has them."""
    _build({kernel: [processor for processor in wanted if not kernel.cached_code([processor])] for kernel in _kernels})


def _build(missing: dict[Kernel, list[Processor]]) -> None:
    largest_first = sorted(filter(missing.get, missing), key=lambda kernel: len(kernel.description), reverse=True)
    if jobs := [building.CompileJob(kernel.__module__, kernel.__name__, missing[kernel]) for kernel in largest_first]:
        building.build(jobs)


class Kernel(CPUDispatcher):
    """Numba's quick look-up of a function by the types of its arguments. Here all that fit lead to one function."""

    __name__: str
    _insert: Callable[[list[int], Callable[..., Any], bool], None]

    def __init__(self, function: Callable[..., Any], is_on_the_side: bool = False, unrolls_loops: bool = True) -> None:
        _set_options(function, nogil=True, fastmath={"contract"})
        super().__init__(function)
        self.is_on_the_side, self.unrolls_loops = is_on_the_side, unrolls_loops
        self._accepted: set[tuple[Any, ...]] = set()
        _kernels.append(self)

    @cached_property
    def description(self) -> str:
        """Of all that decides its machine code, apart from the processor."""
        code = list(fingerprint.describe(self.py_func, set()))
        return repr((_toolchain(), self.unrolls_loops, signatures.signature_of(self.py_func), code))

    @cached_property
    def cache_entry(self) -> str:
        digest = hashlib.sha256(self.description.encode()).hexdigest()[: disk_cache.DIGEST_LENGTH]
        return f"{self.__module__}.{self.__name__}-{digest}"

    def cached_code(self, choices: Sequence[Processor]) -> bytes | None:
        """For the first of these processors that the cache has it for."""
        paths = (disk_cache.find(self.cache_entry, processor.file_name) for processor in choices)
        return next(filter(None, map(machine_code.read, filter(None, paths))), None)

    @cached_property
    def _entry_point(self) -> Callable[..., Any]:
        runnable = processors.runnable_here()
        if not (code := self.cached_code(runnable)):
            # The others that are imported will be needed soon, and together they keep every core busy.
            soon = [kernel for kernel in _kernels if self.is_on_the_side or not kernel.is_on_the_side]
            _build({kernel: runnable[:1] for kernel in soon if not kernel.cached_code(runnable)})
            code = self.cached_code(runnable)
        if not code:
            raise Interrupted(f"{self.__module__} has changed on disk since it was imported; start the program again")
        return machine_code.load(code, self.__name__)

    def _compile_for_args(self, *arguments: Any) -> Callable[..., Any]:
        """Numba calls this for types that it has not seen yet."""
        given: tuple[Any, ...] = tuple(map(self.typeof_pyval, arguments))
        for number, (own, declared) in enumerate(zip(given, signatures.signature_of(self.py_func), strict=True)):
            if not signatures.fits(own, declared):
                raise TypeError(f"{self.__name__} takes {declared} as {self.__code__.co_varnames[number]}, not {own}")
        with _lock:
            if given not in self._accepted:
                self._insert([own._code for own in given], self._entry_point, False)
                self._accepted.add(given)
        return self._entry_point


@cache
def _toolchain() -> object:
    """The libraries, and our own compiler. That is read and not imported, and without its docstrings."""
    source = Path(getattr(find_spec(building.COMPILER), "origin", "")).read_bytes()
    compiler = ast.dump(ast.parse(source, optimize=2))
    numpy_release = np.__version__.split(".")[:2]
    versions = sys.implementation.cache_tag, numpy_release, numba.__version__, llvmlite.__version__
    return versions, llvmlite.binding.get_process_triple(), getattr(numba.config, "BOUNDSCHECK", None), compiler
