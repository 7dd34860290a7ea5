"""Eight float32 numbers, or a cache line of bits, handled as one value in compiled code.

Writing the vectors out, instead of hoping that loops vectorise, fixes the order of every sum. So
a CPU with wide registers gets the very same bits as one without.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

WIDTH = 8
_HUGE_PAGE = 2**21
_INT = ir.IntType(32)
_FLOATS = ir.VectorType(ir.FloatType(), WIDTH)


class _Vector(types.Type):
    pass


_lanes, _flags, _line = _Vector("lanes"), _Vector("flags"), _Vector("line")
_WORDS = ir.VectorType(ir.IntType(64), WIDTH)
_STORAGE = {_lanes: _FLOATS, _flags: ir.VectorType(ir.IntType(1), WIDTH), _line: _WORDS}


@register_model(_Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _STORAGE[kind])


def aligned_zeros(shape: tuple[int, ...], dtype: type = np.float32) -> np.ndarray:
    """Zeros that start on a cache line, so that no vector straddles two."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    # NumPy asks Linux for huge pages from two pages' size up, and they make scattered reads faster.
    boundary = _HUGE_PAGE if size > _HUGE_PAGE // 2 else 64
    raw = np.empty(size + 2 * boundary, np.uint8)
    skip = -raw.ctypes.data % boundary
    raw[skip : skip + size] = 0
    return raw[skip : skip + size].view(dtype).reshape(shape)


def _shuffle(builder: Any, vector: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.Constant(ir.VectorType(_INT, WIDTH), order))


def _operands(context: Any, builder: Any, kinds: Any, values: Any) -> list[Any]:
    """The values as vectors: a plain number fills every lane."""
    vectors = []
    for kind, value in zip(kinds, values, strict=True):
        if not isinstance(kind, _Vector):
            number = context.cast(builder, value, kind, types.float32)
            value = builder.insert_element(ir.Constant(_FLOATS, None), number, _INT(0))
            value = _shuffle(builder, value, [0] * WIDTH)
        vectors.append(value)
    return vectors


def _binary(function: Any, emit: Callable[..., Any], takes: Any, gives: Any) -> None:
    def infer(left: Any, right: Any) -> Any:
        fit = all(kind == takes or isinstance(kind, types.Number) for kind in (left, right))
        return gives if fit and takes in (left, right) else None

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return emit(builder, *_operands(context, builder, signature.args, args))

    type_callable(function)(lambda context: infer)
    for pair in ((_Vector, _Vector), (_Vector, types.Number), (types.Number, _Vector)):
        lower_builtin(function, *pair)(lower)


def _greater(builder: Any, left: Any, right: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", left, right), left, right)


_binary(operator.add, ir.IRBuilder.fadd, _lanes, _lanes)
_binary(operator.sub, ir.IRBuilder.fsub, _lanes, _lanes)
_binary(operator.mul, ir.IRBuilder.fmul, _lanes, _lanes)
_binary(operator.truediv, ir.IRBuilder.fdiv, _lanes, _lanes)
_binary(operator.lt, lambda builder, a, b: builder.fcmp_ordered("<", a, b), _lanes, _flags)
_binary(operator.gt, lambda builder, a, b: builder.fcmp_ordered(">", a, b), _lanes, _flags)
_binary(operator.and_, ir.IRBuilder.and_, _flags, _flags)
_binary(operator.and_, ir.IRBuilder.and_, _line, _line)
_binary(operator.or_, ir.IRBuilder.or_, _line, _line)
_binary(operator.xor, ir.IRBuilder.xor, _line, _line)


def _lanewise(emit: Callable[..., Any]) -> Callable[..., Any]:
    return lambda context, builder, signature, args: emit(
        builder, *_operands(context, builder, signature.args, args)
    )


def _address(context: Any, builder: Any, signature: Any, args: Any, item: Any) -> Any:
    """Where item number `args[1]` lies, if the array `args[0]` is read as items of this type."""
    array = context.make_array(signature.args[0])(context, builder, args[0])
    place = context.cast(builder, args[1], signature.args[1], types.intp)
    if context.enable_boundscheck:
        size = builder.mul(array.nitems, array.itemsize)
        count = builder.udiv(size, place.type(context.get_abi_sizeof(item)))
        cgutils.do_boundscheck(context, builder, place, count)
    return builder.gep(builder.bitcast(array.data, item.as_pointer()), [place])


def _holds(array: Any, *dtypes: Any) -> bool:
    return isinstance(array, types.Array) and array.dtype in dtypes and array.layout == "C"


def _vector_of(array: Any) -> Any:
    kinds = {types.float32: _lanes, types.uint64: _line}
    return kinds[array.dtype] if _holds(array, *kinds) else None


@intrinsic
def load(context: Any, array: Any, group: Any) -> Any:
    """`array[8 * group : 8 * group + 8]`."""
    kind = _vector_of(array)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, signature, args, _STORAGE[kind]), align=4)

    return (kind(array, group), emit) if kind else None


@intrinsic
def store(context: Any, array: Any, group: Any, values: Any) -> Any:
    """`array[8 * group : 8 * group + 8] = values`."""
    kind = _vector_of(array)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        builder.store(args[2], _address(context, builder, signature, args, _STORAGE[kind]), align=4)
        return context.get_dummy_value()

    return (types.none(array, group, kind), emit) if kind else None


@intrinsic
def common_bytes(context: Any, one: Any, group: Any, other: Any) -> Any:
    """A bit for each byte of `(one & other)[8 * group : 8 * group + 8]` that is not zero."""
    octets = ir.VectorType(ir.IntType(8), 64)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        places = (_address(context, builder, signature, (args[k], args[1]), octets) for k in (0, 2))
        both = builder.and_(*(builder.load(place, align=8) for place in places))
        flags = builder.icmp_unsigned("!=", both, ir.Constant(octets, None))
        return builder.bitcast(flags, ir.IntType(64))

    alike = _holds(one, types.uint64) and _holds(other, types.uint64)
    return (types.uint64(one, group, other), emit) if alike else None


@intrinsic
def unequal_sixteen(context: Any, one: Any, last: Any, other: Any) -> Any:
    """A bit for each of the 16 places that end at `last` in which two arrays differ."""
    short = ir.IntType(16)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vectors = []
        for array in (args[0], args[2]):
            end = _address(context, builder, signature, (array, args[1]), short)
            first = builder.gep(end, [_INT(-15)])
            pointer = builder.bitcast(first, ir.VectorType(short, 16).as_pointer())
            vectors.append(builder.load(pointer, align=2))
        flags = builder.icmp_unsigned("!=", *vectors)
        return builder.zext(builder.bitcast(flags, short), ir.IntType(64))

    alike = _holds(one, types.int16) and _holds(other, types.int16)
    return (types.uint64(one, last, other), emit) if alike else None


@intrinsic
def byte_at(context: Any, words: Any, place: Any) -> Any:
    """`words.view(uint8)[place]`."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        octet = builder.load(_address(context, builder, signature, args, ir.IntType(8)))
        return builder.zext(octet, ir.IntType(64))

    return (types.uint64(words, place), emit) if _holds(words, types.uint64) else None


@intrinsic
def prefetch(context: Any, array: Any, place: Any) -> Any:
    """Start to bring `array.view(uint8)[place]` into the cache."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address = _address(context, builder, signature, args, ir.IntType(8))
        kind = ir.FunctionType(ir.VoidType(), [address.type, _INT, _INT, _INT])
        hint = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(hint, [address, _INT(0), _INT(3), _INT(1)])  # to read, to keep, as data
        return context.get_dummy_value()

    return types.none(array, place), emit


@intrinsic
def filled(context: Any, number: Any) -> Any:
    """The number in every lane."""
    return _lanes(number), _lanewise(lambda builder, vector: vector)


@intrinsic
def greater(context: Any, left: Any, right: Any) -> Any:
    """The greater of the two, lane by lane."""
    return _lanes(left, right), _lanewise(_greater)


@intrinsic
def magnitude(context: Any, values: Any) -> Any:
    def emit(builder: Any, vector: Any) -> Any:
        kind = ir.FunctionType(_FLOATS, [_FLOATS])
        fabs = cgutils.get_or_insert_function(builder.module, kind, "llvm.fabs.v8f32")
        return builder.call(fabs, [vector])

    return _lanes(_lanes), _lanewise(emit)


@intrinsic
def where(context: Any, flags: Any, chosen: Any, otherwise: Any) -> Any:
    return _lanes(_flags, chosen, otherwise), _lanewise(ir.IRBuilder.select)


@intrinsic
def as_bits(context: Any, flags: Any) -> Any:
    """Bit i is lane i's flag."""

    def emit(builder: Any, vector: Any) -> Any:
        return builder.zext(builder.bitcast(vector, ir.IntType(WIDTH)), ir.IntType(64))

    return types.uint64(_flags), _lanewise(emit)


def _fold(combine: Callable[..., Any]) -> Callable[..., Any]:
    def emit(builder: Any, vector: Any) -> Any:
        for distance in (4, 2, 1):
            partners = _shuffle(builder, vector, [lane ^ distance for lane in range(WIDTH)])
            vector = combine(builder, vector, partners)
        return builder.extract_element(vector, _INT(0))

    return _lanewise(emit)


@intrinsic
def total(context: Any, values: Any) -> Any:
    return types.float32(_lanes), _fold(ir.IRBuilder.fadd)


@intrinsic
def greatest(context: Any, values: Any) -> Any:
    return types.float32(_lanes), _fold(_greater)
