"""Instructions that numba lacks. Above all prefetching, since kernels mostly wait for memory."""

from typing import Any

from indexer.kernels import intrinsic

AHEAD = 12  # how many steps early a loop should ask; about as many misses as a core can have in flight


def _prefetch(_: Any, array: Any, index: Any) -> Any:
    """Ask for `array[index]` to be brought into the cache. Harmless even past the array's end."""
    from llvmlite import ir
    from numba import types

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(array)(context, builder, arguments[0]).data
        offset = context.cast(builder, arguments[1], index, types.intp)
        pointer, word = ir.IntType(8).as_pointer(), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [pointer, word, word, word])
        function = builder.module.declare_intrinsic("llvm.prefetch.p0", fnty=kind)
        for_reading, keep_close, is_data = word(0), word(3), word(1)
        address = builder.bitcast(builder.gep(data, [offset]), pointer)
        builder.call(function, [address, for_reading, keep_close, is_data])

    return types.void(array, index), emit


def _trailing_zeros(_: Any, word: Any) -> Any:
    from numba import types

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], context.get_constant(types.boolean, False))

    return types.int64(types.uint64), emit


prefetch: Any = intrinsic(_prefetch)  # called as prefetch(array, index)
trailing_zeros: Any = intrinsic(_trailing_zeros)  # called as trailing_zeros(word)
