"""A description of all the code and the constants that are compiled into a kernel, wherever they are defined.

It is made from bytecode, so it holds no comment, docstring or line number, and nothing that the kernel does not use.
"""

import dis
import inspect
from collections.abc import Iterator
from itertools import batched
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np
from numba import types

_LIBRARIES = {"builtins", "llvmlite", "math", "numba", "numpy"}  # their versions stand for their code
_LOAD_CONST = dis.opmap["LOAD_CONST"]


def describe(value: Any, seen: set[Any]) -> Iterator[object]:
    """`seen` has the functions that are described already."""
    value = getattr(value, "py_func", value)  # of a function that Numba has wrapped
    value = getattr(value, "_defn", value)  # of an intrinsic
    match value:
        case FunctionType() if _is_ours(value.__module__) and value not in seen:
            seen.add(value)
            yield from _describe_function(value, seen)
        case CodeType():
            yield value.co_argcount, value.co_names, _instructions(value, seen)
        case np.ndarray():
            yield value.dtype.descr, value.shape, value.tobytes()
        case tuple():
            yield [list(describe(item, seen)) for item in value]
        case frozenset():
            yield sorted(map(repr, value))
        case type() | FunctionType():
            yield value.__qualname__, getattr(value, "_fields", None)
        case ModuleType():
            yield value.__name__
        case None | int() | float() | str() | bytes() | slice() | np.generic() | np.dtype() | types.Type():
            yield value
        case _:
            raise TypeError(f"a kernel uses a {type(value).__name__}, and a change to that would go unnoticed")


def _describe_function(function: FunctionType, seen: set[Any]) -> Iterator[object]:
    yield getattr(function, "numba_options", None)
    names = _names_in(function.__code__)
    used = [function.__globals__[name] for name in names if name in function.__globals__]
    for module in [value for value in used if isinstance(value, ModuleType) and _is_ours(value.__name__)]:
        used += [vars(module)[name] for name in names if name in vars(module)]  # as in `top_hits.finish`
    enclosed = [cell.cell_contents for cell in function.__closure__ or ()]
    for value in function.__code__, function.__defaults__, *used, *enclosed:
        yield from describe(value, seen)


def _instructions(code: CodeType, seen: set[Any]) -> list[object]:
    """A constant is given by its value, since a docstring is a constant too, and moves the numbers of the others."""
    return [
        list(describe(code.co_consts[argument], seen)) if operation == _LOAD_CONST else (operation, argument)
        for operation, argument in batched(code.co_code, 2, strict=True)
        if operation  # 0 is room that the interpreter keeps for itself
    ]


def _names_in(code: CodeType) -> list[str]:
    """Of globals and attributes, also in the functions that it defines."""
    return [*code.co_names, *(name for inner in filter(inspect.iscode, code.co_consts) for name in _names_in(inner))]


def _is_ours(module: str) -> bool:
    return module.partition(".")[0] not in _LIBRARIES
