"""The kinds of processor that kernels are compiled for."""

import hashlib
import platform
from functools import cache
from typing import NamedTuple

from llvmlite import binding as llvm
from numba.core.registry import cpu_target

# The levels of x86-64, and the instructions that each adds to the one before. NumPy itself needs the first.
_X86_LEVELS = {
    "x86-64-v2": (),
    "x86-64-v3": ("avx", "avx2", "bmi", "bmi2", "f16c", "fma", "lzcnt", "movbe", "xsave"),
    "x86-64-v4": ("avx512bw", "avx512cd", "avx512dq", "avx512f", "avx512vl"),
}


class Processor(NamedTuple):
    """In LLVM's names."""

    name: str
    features: str = ""  # beyond those that the name implies, as in "+avx2,-avx512f"

    @property
    def file_name(self) -> str:
        return f"{self.name}-{hashlib.sha256(self.features.encode()).hexdigest()[:8]}" if self.features else self.name

    def target_machine(self) -> llvm.TargetMachine:
        """With the settings that Numba's own compiler has."""
        target = llvm.Target.from_triple(llvm.get_process_triple())
        relocation = "static" if target.name.startswith("x86") else "default"
        return target.create_target_machine(self.name, self.features, 3, relocation, "jitdefault", jit=True)


@cache
def this_processor() -> Processor:
    """As Numba sees it, which heeds NUMBA_CPU_NAME."""
    _, name, features = cpu_target.target_context.codegen().magic_tuple()
    return Processor(name, features)


def portable_processors() -> list[Processor]:
    """Every processor of this architecture can run the code for one of these."""
    return list(map(Processor, _X86_LEVELS if platform.machine() == "x86_64" else ["generic"]))


@cache
def runnable_here() -> list[Processor]:
    """Fastest first."""
    features, runnable = this_processor().features.split(","), []
    for processor in portable_processors():
        if not all(f"+{needed}" in features for needed in _X86_LEVELS.get(processor.name, ())):
            break
        runnable.append(processor)
    return [this_processor(), *reversed(runnable)]
