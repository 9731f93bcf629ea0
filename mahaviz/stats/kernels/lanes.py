"""Short vectors of doubles for numba, which LLVM maps to whatever SIMD registers the CPU has.

The loops of the search are too short for automatic vectorisation to pay. `+`, `-` and `*` work
lane by lane, and a number on the right stands for a vector of that number. Positions count
elements from the start of a C-contiguous array, whatever its shape.
"""

import operator
from typing import Any

from llvmlite import ir  # type: ignore[import-untyped]
from numba import types
from numba.extending import intrinsic, models, overload, register_model

STRIP = 8  # neighbouring columns of one row
TILE = 32  # one column of neighbouring rows


class Lanes(types.Type):  # type: ignore[misc]
    def __init__(self, width: int) -> None:
        self.width = width
        self.llvm = ir.VectorType(ir.DoubleType(), width)
        super().__init__(f"Lanes{width}")


register_model(Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, kind.llvm))


def _address(context: Any, builder: Any, signature: Any, args: Any, lanes: Lanes) -> Any:
    data = context.make_array(signature.args[0])(context, builder, args[0]).data
    return builder.bitcast(builder.gep(data, [args[1]]), lanes.llvm.as_pointer())


def _spread(builder: Any, value: Any, lanes: Lanes) -> Any:
    if value.type == lanes.llvm:
        return value
    first = builder.insert_element(lanes.llvm(None), value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), lanes.width)(None))


def _loader(lanes: Lanes) -> Any:
    def load(_: Any, array: Any, position: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            address = _address(context, builder, signature, args, lanes)
            return builder.load(address, align=8, typ=lanes.llvm)

        return lanes(array, types.intp), emit

    return intrinsic(load)


def _zeros(lanes: Lanes) -> Any:
    return intrinsic(lambda _: (lanes(), lambda *_: lanes.llvm(None)))


def _store(_: Any, array: Any, position: Any, lanes: Lanes) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _address(context, builder, signature, args, lanes), align=8)

    return types.void(array, types.intp, lanes), emit


def _at_most(_: Any, lanes: Lanes, limit: Any) -> Any:
    """An integer whose bit i says that lane i is at most the limit."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        answers = builder.fcmp_ordered("<=", args[0], _spread(builder, args[1], lanes))
        return builder.zext(builder.bitcast(answers, ir.IntType(lanes.width)), ir.IntType(64))

    return types.int64(lanes, types.float64), emit


def _clip(_: Any, lanes: Lanes, limit: Any) -> Any:
    """Each lane brought within -limit to limit. NaN stays NaN."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        high = _spread(builder, args[1], lanes)
        low = builder.fneg(high)
        value = builder.select(builder.fcmp_ordered(">", args[0], high), high, args[0])
        return builder.select(builder.fcmp_ordered("<", value, low), low, value)

    return lanes(lanes, types.float64), emit


def _count_bits(_: Any, word: Any) -> Any:
    return types.int64(types.int64), lambda _, builder, __, args: builder.ctpop(args[0])


def _lowest_bit(_: Any, word: Any) -> Any:
    never_zero = ir.IntType(1)(1)
    return types.int64(types.int64), lambda _, builder, __, args: builder.cttz(args[0], never_zero)


def _define(symbol: Any, instruction: str) -> None:
    def typed(_: Any, left: Lanes, right: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            operands = args[0], _spread(builder, args[1], left)
            return getattr(builder, instruction)(*operands, flags=["contract"])

        return left(left, right if isinstance(right, Lanes) else types.float64), emit

    apply = intrinsic(typed)
    overload(symbol)(lambda a, b: (lambda a, b: apply(a, b)) if isinstance(a, Lanes) else None)


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
load_strip, zero_strip = _loader(Lanes(STRIP)), _zeros(Lanes(STRIP))
load_tile, zero_tile = _loader(Lanes(TILE)), _zeros(Lanes(TILE))
store, at_most, clip = intrinsic(_store), intrinsic(_at_most), intrinsic(_clip)
count_bits, lowest_bit = intrinsic(_count_bits), intrinsic(_lowest_bit)
