"""From one of our kernels to PTX, the assembly language of NVIDIA's GPUs.

A kernel stops at LLVM's intermediate form (schotten_env/linking.py), and LLVM can assemble that for a GPU as well as
for a CPU. So both run the same rules and features, and no CUDA toolkit is needed.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import binding as llvm
from llvmlite import ir
from numba.core import cgutils, compiler_lock, registry, types

from schotten_env.code_cache import cached
from schotten_env.linking import translate

ENTRY = "entry"
_TRIPLE, _OLDEST_GPU = "nvptx64-nvidia-cuda", "sm_70"  # the driver compiles it for any later one


def to_ptx(kernel: Callable[..., None], arrays: tuple[Any, ...]) -> bytes:
    """A program whose thread `i` calls `kernel(i, *arrays)`, for arrays of these Numba types.

    Its parameters are 64-bit words: how many threads have work, and then the fields of each of Numba's arrays.
    """
    return cached(_assemble, kernel, arrays)


@compiler_lock.global_compiler_lock
def _assemble(kernel: Callable[..., None], arrays: tuple[Any, ...]) -> bytes:
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    machine = llvm.Target.from_triple(_TRIPLE).create_target_machine(_OLDEST_GPU, opt=3)
    registry.cpu_target.target_context.refresh()
    translation = translate(kernel, (types.int64, *arrays))
    program = llvm.parse_assembly(str(_entry(translation.fndesc)))
    program.triple, program.data_layout = _TRIPLE, str(machine.target_data)
    for library in dict.fromkeys([translation.library, *translation.library._linking_libraries]):
        part = library._final_module.clone()
        part.triple, part.data_layout = program.triple, program.data_layout
        program.link_in(part)
    for function in program.functions:
        if function.name != ENTRY and not function.is_declaration:
            function.linkage = llvm.Linkage.private
            function.add_function_attribute("alwaysinline")
    for variable in program.global_variables:
        if not variable.is_declaration:
            variable.linkage = llvm.Linkage.private
    passes = llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(speed_level=2))
    passes.getModulePassManager().run(program, passes)
    return str(machine.emit_assembly(program)).encode()


def _entry(kernel: Any) -> ir.Module:
    """The GPU's way in: it finds the thread's number, and calls the kernel as Numba would."""
    module, word = ir.Module(), ir.IntType(64)
    callee = registry.cpu_target.target_context.declare_function(module, kernel)
    _result, _error, _thread, *fields = callee.function_type.args
    entry = ir.Function(module, ir.FunctionType(ir.VoidType(), [word, *fields]), ENTRY)
    entry.calling_convention = "ptx_kernel"
    builder = ir.IRBuilder(entry.append_basic_block())

    def register(name: str) -> Any:
        read = ir.Function(module, ir.FunctionType(ir.IntType(32), []), f"llvm.nvvm.read.ptx.sreg.{name}.x")
        return builder.zext(builder.call(read, []), word)

    thread = builder.add(builder.mul(register("ctaid"), register("ntid")), register("tid"))
    unread = [cgutils.alloca_once(builder, pointer.pointee) for pointer in (_result, _error)]
    with builder.if_then(builder.icmp_signed("<", thread, entry.args[0])):
        builder.call(callee, [*unread, thread, *entry.args[1:]])
    builder.ret_void()
    return module
