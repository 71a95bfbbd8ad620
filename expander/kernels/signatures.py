"""A kernel's type annotations are its one signature, so it can be compiled before anything calls it.

A parameter is a number, an array such as `Int64s` (see arrays.py), or a named tuple of these.
"""

import inspect
from collections.abc import Callable
from typing import Annotated, Any, TypeAliasType, get_args, get_origin, get_type_hints

import numba
import numpy as np
from numba import types


def signature_of(function: Callable[..., Any]) -> tuple[Any, ...]:
    """Numba's type for each parameter."""
    annotations = inspect.get_annotations(function)
    return tuple(_numba_type(annotations[name]) for name in inspect.signature(function).parameters)


def _numba_type(annotation: Any) -> Any:
    origin, arguments = get_origin(annotation), get_args(annotation)
    if isinstance(annotation, TypeAliasType):
        return _numba_type(annotation.__value__)
    if origin is Annotated:
        _, dtype, *dimensions = arguments
        return types.Array(numba.from_dtype(np.dtype(dtype)), dimensions[0] if dimensions else 1, "C")
    named_tuple = origin or annotation
    if hasattr(named_tuple, "_fields"):
        variables = dict(zip(named_tuple.__type_params__, arguments, strict=True))  # as in Ragged[Int64s]
        fields = get_type_hints(named_tuple, include_extras=True).values()
        return types.BaseTuple.from_types([_numba_type(variables.get(field, field)) for field in fields], named_tuple)
    if annotation not in (bool, int, float, np.float32):
        raise TypeError(f"a kernel cannot take {annotation}; say which numbers it holds, as in Int64s")
    return numba.from_dtype(np.dtype(annotation))


def fits(given: Any, declared: Any) -> bool:
    """Whether compiled code reads an argument of the `given` type rightly. It does not check that itself."""
    if isinstance(declared, types.BaseTuple):  # a plain tuple serves as well as a named one
        own, wanted = getattr(given, "types", ()), getattr(declared, "types", ())
        return len(own) == len(wanted) and all(map(fits, own, wanted, strict=True))
    if isinstance(declared, types.Array):  # a read-only array serves too, for what a kernel only reads
        return isinstance(given, types.Array) and given.copy(readonly=False) == declared
    if isinstance(declared, types.Float):
        return isinstance(given, types.Float | types.Integer)
    return type(given) is type(declared)
