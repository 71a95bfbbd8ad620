"""The program that compiles kernels. `building.py` runs one on each core.

Numba makes every helper ready to run on its own: it optimises it, with all that it calls, and generates its machine
code. So the innermost helpers go through LLVM once for each level above them, which is most of the time that a kernel
takes. Here Numba only translates, and LLVM then sees each kernel once. That takes changes to Numba's own classes,
which is why this is a process of its own.
"""

import gc
import json
import os
import sys
import uuid
from collections import Counter
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

import numba
from llvmlite import binding as llvm
from numba.core import codegen, ir, lowering, postproc
from numba.core.compiler import DefaultPassBuilder
from numba.core.typed_passes import NativeLowering

from expander.kernels.machine_code import ENTRY_POINT, ENVIRONMENT, as_file
from expander.kernels.processors import Processor
from expander.kernels.signatures import signature_of

# These are for what kernels do not have: closures, `with`, `literally`, and expressions on whole arrays.
_UNNEEDED_PASSES = {
    "with_lifting", "inline_closure_likes", "make_function_op_code_to_jit_function", "find_literally",
    "literal_unroll", "LiteralPropagation", "inline_overloads", "nopython_rewrites",
}  # fmt: skip


class _Translation(codegen.JITCodeLibrary):
    """One function's LLVM code as Numba wrote it. It is not optimised, not linked to its helpers, and cannot run."""

    def add_llvm_module(self, module: llvm.ModuleRef) -> None:
        self._final_module.link_in(module)

    def finalize(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        return 0

    def with_helpers(self) -> llvm.ModuleRef:
        module, linked, waiting = self._final_module.clone(), {self}, list(self._linking_libraries)
        while waiting:
            if (helper := waiting.pop()) not in linked:
                linked.add(helper)
                module.link_in(helper._final_module, preserve=True)
                waiting += helper._linking_libraries
        return module


class _Lowering(lowering.Lower):
    """Writes less code for LLVM to remove again."""

    def _find_singly_assigned_variable(self) -> None:
        """These stay values, and get no place in memory. Numba's rule leaves out the arguments, which are large."""
        super()._find_singly_assigned_variable()
        counts = Counter(step.target.name for block in self.blocks.values() for step in block.find_insts(ir.Assign))
        set_at_start = {step.target.name for step in self.blocks[self.firstblk].find_insts(ir.Assign)}
        self._singly_assigned_vars |= {name for name in set_at_start if counts[name] == 1}

    def create_cfunc_wrapper(self) -> None:
        """No C code calls a helper."""


def _make_numba_only_translate() -> None:
    def nothing(*arguments: object, **options: object) -> None:
        pass

    def shorter_pipeline(state: Any) -> Any:
        pipeline = usual_pipeline(state)
        pipeline.passes = [(step, about) for step, about in pipeline.passes if step.name() not in _UNNEEDED_PASSES]
        pipeline.finalize()
        return pipeline

    usual_pipeline = DefaultPassBuilder.define_nopython_pipeline
    for owner, name, replacement in [
        (codegen.JITCPUCodegen, "_library_class", _Translation),
        (codegen.JITCPUCodegen, "set_env", nothing),
        (NativeLowering, "lowering_class", _Lowering),
        (DefaultPassBuilder, "define_nopython_pipeline", shorter_pipeline),
        (postproc.PostProcessor, "_insert_var_dels", nothing),  # kernels count no references
    ]:
        getattr(owner, name)  # so that a Numba without it fails here
        setattr(owner, name, replacement)


def _translate(function: Callable[..., Any], options: dict[str, Any]) -> llvm.ModuleRef:
    """All is private to the module but what `machine_code.load` needs, so that LLVM may drop what it has inlined."""
    translated: Any = numba.njit([signature_of(function)], **options)(function)
    [result] = translated.overloads.values()
    module = result.library.with_helpers()
    public = {result.fndesc.llvm_cpython_wrapper_name: ENTRY_POINT, result.fndesc.env_name: ENVIRONMENT}
    for value in *module.functions, *module.global_variables:
        if value.name in public:
            value.name, value.linkage = public[value.name], "external"
        elif not value.is_declaration:
            value.linkage = "internal"
    return module


def _machine_code(module: llvm.ModuleRef, processor: Processor, unrolls_loops: bool) -> bytes:
    """A light pass inlines and simplifies first. Without it, the full one gives a search that is 4% slower."""
    machine = processor.target_machine()
    for level in 1, 3:
        tuning = llvm.create_pipeline_tuning_options(speed_level=level)
        tuning.loop_vectorization, tuning.slp_vectorization = level == 3, False
        tuning.loop_unrolling = level == 3 and unrolls_loops
        passes = llvm.create_pass_builder(machine, tuning)
        passes.getModulePassManager().run(module, passes)
    return machine.emit_object(module)


def main(folder: Path, jobs: list[Any]) -> None:
    """Standard input says which job is next, in two bytes. All compilers read one pipe, so each job is done once."""
    gc.disable()  # nearly all that Numba makes stays in use
    _make_numba_only_translate()
    while number := os.read(0, 2):
        module_name, name, processors = jobs[int.from_bytes(number)]
        kernel = getattr(import_module(module_name), name)
        module, entry = _translate(kernel.py_func, kernel.py_func.numba_options), folder / kernel.cache_entry
        entry.mkdir(exist_ok=True)
        for processor in map(Processor._make, processors):
            unfinished = entry / uuid.uuid4().hex
            unfinished.write_bytes(as_file(_machine_code(module.clone(), processor, kernel.unrolls_loops)))
            unfinished.replace(entry / processor.file_name)


if __name__ == "__main__":
    main(Path(sys.argv[1]), json.loads(sys.argv[2]))
    os._exit(0)  # to take all of Numba's objects apart would take long
