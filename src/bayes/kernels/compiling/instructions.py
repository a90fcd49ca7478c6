"""`kernels.compiling.intrinsics` as LLVM instructions. All of them work on any processor."""

import operator
from typing import Any

import numba
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic

_intrinsic: Any = intrinsic


def _address(context: Any, builder: Any, kind: Any, place: Any, pointee: Any) -> Any:
    """Of an element. place: an array or a pointer, and an index."""
    data, index = place
    if isinstance(kind, numba.types.Array):
        data = context.make_array(kind)(context, builder, data).data
    return builder.bitcast(builder.gep(data, [index]), pointee.as_pointer())


def _broadcast(builder: Any, value: Any, vector: Any) -> Any:
    first = builder.insert_element(vector(None), value, cgutils.int32_t(0))
    return builder.shuffle_vector(first, first, ir.VectorType(cgutils.int32_t, vector.count)(None))


@_intrinsic
def prefetch(_context: Any, array: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        address = _address(context, builder, array, args, cgutils.int8_t)
        shape = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        call = cgutils.get_or_insert_function(builder.module, shape, "llvm.prefetch.p0")
        builder.call(call, [address, *map(cgutils.int32_t, (0, 3, 1))])
        return context.get_dummy_value()

    return numba.void(array, index), generate


@_intrinsic
def select(_context: Any, condition: Any, yes: Any, no: Any) -> Any:
    def generate(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        chosen = builder.select(*args)
        chosen.set_metadata("unpredictable", builder.module.add_metadata([]))
        return chosen

    kind = numba.types.unliteral(yes)
    return kind(numba.boolean, kind, kind), generate


def _extreme(beats: Any) -> Any:
    @_intrinsic
    def extreme(typing: Any, first: Any, second: Any) -> Any:
        kind = typing.unify_types(*map(numba.types.unliteral, (first, second)))

        def generate(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
            compare = context.get_function(beats, numba.boolean(kind, kind))
            return builder.select(compare(builder, args[::-1]), args[1], args[0])

        return kind(kind, kind), generate

    return extreme


# `min` and `max` of two numbers. Numba compiles its own as a function for each pair of types.
lesser, greater = _extreme(operator.lt), _extreme(operator.gt)


@_intrinsic
def least_xor(_context: Any, array: Any, start: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        word = ir.IntType(64)
        eight = ir.VectorType(word, 8)
        line = builder.load(_address(context, builder, array, args[:2], eight), align=8)
        shape = ir.FunctionType(word, [eight])
        least = cgutils.get_or_insert_function(
            builder.module, shape, "llvm.vector.reduce.umin.v8i64"
        )
        return builder.call(least, [builder.xor(line, _broadcast(builder, args[2], eight))])

    return numba.uint64(array, numba.uint64, numba.uint64), generate


@_intrinsic
def as_uint32(_context: Any, array: Any) -> Any:
    # A kernel that uses Numba's own `view` imports much of Numba when it is loaded.
    result = array.copy(dtype=numba.uint32)

    def generate(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        source = context.make_array(array)(context, builder, args[0])
        view, size = context.make_array(result)(context, builder), cgutils.intp_t(4)
        count = builder.mul(source.nitems, cgutils.intp_t(array.dtype.bitwidth // 32))
        data = builder.bitcast(source.data, view.data.type)
        context.populate_array(
            view, data=data, shape=[count], strides=[size], itemsize=size, meminfo=None
        )
        return view._getvalue()

    return (result(array), generate) if array.layout == "C" else None


@_intrinsic
def stack_floats(_context: Any, like: Any) -> Any:
    def generate(_context: Any, builder: Any, _signature: Any, _args: Any) -> Any:
        return cgutils.alloca_once(builder, ir.FloatType(), size=like.count)

    return numba.types.CPointer(numba.float32)(like), generate


@_intrinsic
def add_scaled(
    _context: Any, target: Any, at: Any, source: Any, start: Any, factor: Any, like: Any
) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        vector = ir.VectorType(ir.FloatType(), like.count)
        place = _address(context, builder, target, args[:2], vector)
        added = builder.load(_address(context, builder, source, args[2:4], vector), align=4)
        added = builder.fmul(added, _broadcast(builder, args[4], vector))
        builder.store(builder.fadd(builder.load(place, align=4), added), place, align=4)
        return context.get_dummy_value()

    return numba.void(target, numba.uint64, source, numba.uint64, numba.float32, like), generate


@_intrinsic
def multiply(_context: Any, target: Any, left: Any, right: Any, start: Any, like: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        vector, zero = ir.VectorType(ir.FloatType(), like.count), cgutils.intp_t(0)
        places = (left, (args[1], zero)), (right, args[2:4])
        factors = [
            builder.load(_address(context, builder, kind, at, vector), align=4)
            for kind, at in places
        ]
        place = _address(context, builder, target, (args[0], zero), vector)
        builder.store(builder.fmul(*factors), place, align=4)
        return context.get_dummy_value()

    return numba.void(target, left, right, numba.uint64, like), generate
