"""Compile now all that any command would compile on its first use."""

import re
from importlib import import_module
from pathlib import Path

from expander import cache
from expander.errors import InputError
from expander.kernels import processors
from expander.kernels.compiling import compile_for
from lucene_fields.runtime import jvm

_PACKAGES = "expander", "lucene_fields", "count2query"
_has_kernel = re.compile(rb"^@\w*kernel\b", re.MULTILINE).search


def compile() -> Path:
    """Returns the cache's folder. It then serves read-only, and on any processor of this architecture."""
    if cache.writable_folder() != cache.user_folder():
        raise InputError(f"{cache.user_folder()}: cannot be written; set XDG_CACHE_HOME to a folder that can")
    jvm.start_java()
    compile_kernels(portable=True)
    return cache.user_folder()


def compile_kernels(portable: bool) -> None:
    """For this processor, and if they are to be `portable`, for any other of its architecture."""
    installed = Path(__file__).parents[2]
    for source in (source for package in _PACKAGES for source in (installed / package).rglob("*.py")):
        if _has_kernel(source.read_bytes()):  # other modules may need an extra that is not installed
            import_module(".".join(source.relative_to(installed).with_suffix("").parts))
    compile_for([processors.this_processor(), *(processors.portable_processors() if portable else ())])
