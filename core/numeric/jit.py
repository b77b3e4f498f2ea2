"""JIT compilation of numba kernels, tuned for a short first start and a small memory footprint."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pickle import UnpicklingError
from typing import Any, cast

from llvmlite.binding import Linkage, add_symbol
from numba.core import types
from numba.core.caching import FunctionCache
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.registry import CPUDispatcher
from numba.core.runtime import _nrt_python
from numba.core.types.misc import unliteral

_OPTIONS = frozendict(
    nopython=True,
    nogil=True,
    fastmath={"reassoc", "contract", "nsz", "arcp"},
    error_model="numpy",
    no_cfunc_wrapper=True,
)


def jit_compile[Function: Callable[..., object]](function: Function) -> Function:
    """Compile `function` on its first call and cache the machine code on disk.

    The kernel releases the GIL and may reorder floating-point operations. It is serial, because numba's fallback
    threading layer aborts when two threads call a parallel kernel. Edits to other files do not invalidate the cache,
    so kernels that call each other must share a file.

    Prefer loops in a kernel: array expressions, reductions and slice assignments take up to 2 s each to compile.
    """
    return cast(Function, _KernelDispatcher(function))


class _KernelDispatcher(CPUDispatcher):
    """Serves the calls from Python, and directs those from other kernels to an `_InnerDispatcher`."""

    def __init__(self, function: Callable[..., object]) -> None:
        super().__init__(function, targetoptions=dict(_OPTIONS), pipeline_class=_KernelCompiler)
        inner_options = dict(_OPTIONS, no_cpython_wrapper=True)
        self._inner_dispatcher = _InnerDispatcher(function, targetoptions=inner_options, pipeline_class=_KernelCompiler)
        with suppress(RuntimeError):  # no writable cache directory: compile in every process
            self._cache = _KernelCache(function)

    @property
    def _numba_type_(self) -> Any:
        return types.Dispatcher(self._inner_dispatcher)


class _InnerDispatcher(CPUDispatcher):
    """Compiles one version per argument type instead of one per constant. The caller's cache entry holds the code."""

    def get_call_template(self, args: Any, kws: Any) -> Any:
        return super().get_call_template(tuple(map(unliteral, args)), kws)


class _KernelCompiler(Compiler):
    def compile_extra(self, function: Callable[..., object]) -> Any:
        self.state.library = _KernelLibrary(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        return super().compile_extra(function)


class _KernelLibrary(JITCodeLibrary):
    def _optimize_functions(self, module: Any) -> None:
        """Skip numba's per-function passes, which the module passes repeat."""

    def _optimize_final_module(self) -> None:
        # With external linkage, a process that compiles a kernel would call the inner kernels' separate copies, whose
        # rounding differs from that of the copies in the cache.
        for function in self._final_module.functions:
            if function.linkage == Linkage.linkonce_odr:
                function.linkage = Linkage.internal
        super()._optimize_final_module()


class _KernelCache(FunctionCache):
    def load_overload(self, sig: Any, target_context: Any) -> Any:
        """Load a kernel without importing the compiler's registries, as the base class does.

        An empty or truncated file, as a power failure leaves it, is a cache miss.
        """
        _register_runtime_symbols()
        try:
            with self._guard_against_spurious_io_errors():
                if result := self._load_overload(sig, target_context):
                    result.library._shared_module = None  # its IR, which only linking needs: that uses inner versions
                return result
        except EOFError, UnpicklingError:
            self.flush()  # saving the recompiled kernel reads the index, so it must be valid again
        return None


@cache
def _register_runtime_symbols() -> None:
    """The part of numba's `rtsys.initialize` that a cached kernel needs. The rest pages in 28 MB of LLVM's code."""
    for name, address in _nrt_python.c_helpers.items():
        add_symbol(name if name.startswith("_") else f"NRT_{name}", address)
