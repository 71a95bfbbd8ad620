"""A compiled kernel as a file, and as a function that Python can call. The file is an object file and its CRC-32."""

import ctypes
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from llvmlite import binding as llvm
from numba import _dynfunc, config  # type: ignore[attr-defined]

from expander.kernels.processors import this_processor

# The two names that the code exports: Numba's wrapper, which takes Python's arguments, and a pointer that it needs.
ENTRY_POINT, ENVIRONMENT = "count2query_kernel", "count2query_environment"
_CHECKSUM_BYTES = 4


def as_file(code: bytes) -> bytes:
    return code + zlib.crc32(code).to_bytes(_CHECKSUM_BYTES)


def read(path: Path) -> bytes | None:
    """None if the file is damaged, as after a power cut. To run such code could crash, or give wrong results."""
    content = path.read_bytes()
    code = content[:-_CHECKSUM_BYTES]
    return code if code and as_file(code) == content else None


def load(code: bytes, name: str) -> Callable[..., Any]:
    """The function does not check the types of its arguments."""
    machine, memory_manager = this_processor().target_machine(), getattr(config, "USE_LLVMLITE_MEMORY_MANAGER", None)
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), machine, memory_manager)
    engine.add_object_file(llvm.ObjectFileRef.from_data(code))
    engine.finalize_object()
    environment = _dynfunc.Environment({})
    ctypes.c_void_p.from_address(engine.get_global_value_address(ENVIRONMENT)).value = id(environment)
    return _dynfunc.make_function(_dynfunc, name, "", engine.get_function_address(ENTRY_POINT), environment, (engine,))
