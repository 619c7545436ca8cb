"""Joining kernels into one piece of machine code for each function that Python calls.

Numba would optimise and assemble every kernel by itself, and then again inside each caller, at every depth. Here a
kernel stops at LLVM's intermediate form, and each whole program is optimised once.
"""

import functools
from collections.abc import Callable
from typing import Any

from llvmlite import binding as llvm
from numba.core import codegen, compiler, imputils, registry, types
from numba.core.typing import templates

from schotten_env.fingerprints import fingerprint, numba_settings

# For what our compiled code never has: closures, `with`, expressions on whole arrays, and inlining by Numba.
_UNUSED_PASSES = ("inline_closure_likes", "with_lifting", "nopython_rewrites", "inline_inlinables", "inline_overloads")


class _Unoptimised(codegen.JITCodeLibrary):
    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout


class _KernelLibrary(_Unoptimised):
    def finalize(self) -> None:
        self._finalized = True


class _WholeLibrary(_Unoptimised):
    def _optimize_final_module(self) -> None:
        # LLVM may reshape a function that no other code calls. It must be private, and not merely internal: the JIT
        # would hand an internal one, reshaped, to any later program that has a function of the same name.
        for function in self._final_module.functions:
            if function.linkage == llvm.Linkage.linkonce_odr:
                function.linkage = llvm.Linkage.private
        tuning = llvm.create_pipeline_tuning_options(speed_level=2)
        tuning.loop_vectorization = tuning.loop_unrolling = True
        tuning.loop_interleaving = tuning.slp_vectorization = False  # our loops are short
        builder = llvm.create_pass_builder(self._codegen._tm, tuning)
        passes = builder.getModulePassManager()
        passes.add_refprune_pass()
        passes.run(self._final_module, builder)


class _Compiler(compiler.Compiler):
    def define_pipelines(self) -> Any:
        (pipeline,) = super().define_pipelines()
        pipeline.passes = [step for step in pipeline.passes if step[0].name() not in _UNUSED_PASSES]
        pipeline.finalize()
        return [pipeline]


class WholeProgramCompiler(_Compiler):
    def compile_extra(self, function: Any) -> Any:
        self.state.library = _WholeLibrary(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        return super().compile_extra(function)


def register_kernel(function: Callable[..., Any]) -> None:
    """Let compiled code call the function, with positional arguments."""

    class Typing(templates.AbstractTemplate):
        key = function

        def generic(self, args: Any, _keywords: Any) -> Any:
            return translate(function, tuple(map(types.unliteral, args))).signature

    templates.infer_global(function, types.Function(Typing))

    @imputils.lower_builtin(function, types.VarArg(types.Any))
    def call(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        callee = translate(function, signature.args)
        context.add_linking_libs(dict.fromkeys([callee.library, *callee.library._linking_libraries]))
        return context.call_internal(builder, callee.fndesc, signature, args)


def translate(function: Callable[..., Any], args: tuple[Any, ...]) -> Any:
    """The kernel as it is now. A translation made before a patch, or under one that has been undone, is not used."""
    return _translation(function, args, fingerprint(function, numba_settings()))


@functools.cache
def _translation(function: Callable[..., Any], args: tuple[Any, ...], _fingerprint: bytes) -> Any:
    flags: Any = compiler.Flags()
    flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = True
    flags.nrt, flags.error_model = False, "numpy"
    typing, target = registry.cpu_target.typing_context, registry.cpu_target.target_context
    library = _KernelLibrary(target.codegen(), function.__qualname__)
    return compiler.compile_extra(typing, target, function, args, None, flags, {}, library, _Compiler)
