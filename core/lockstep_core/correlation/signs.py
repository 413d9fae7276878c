"""Sums of products of signs, kept as bit sets.

A run of 64 signs is two words: which are not zero, and which are positive. For two assets Σ sᵢ sⱼ is then the count
of places where both are not zero, less twice the count of those where they differ. Words are laid out as
`[group][word][plane][lane]`, an asset to a lane, so that one vector instruction serves eight pairs.

The two innermost steps are portable LLVM vector code, because numba finds neither by itself.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

from lockstep_core.arrays import Floats, Ints, aligned_zeros, round_up
from lockstep_core.jit import count_bits, kernel, summing_kernel

Bits = NDArray[np.uint64]
Table = NDArray[Any]
"""Floats of either width as `[asset][slot]`, in whole words of slots, with NaN for unknown and empty slots."""

WORD = 64
_LANES = 8
_NONZERO, _POSITIVE = 0, 1

# This many words of a few hundred assets stay in the second-level cache.
BATCH_WORDS = 128


def words_for(slots: int) -> int:
    return -(-slots // WORD)


def blank_bits(n_assets: int, words: int) -> Bits:
    return aligned_zeros((-(-n_assets // _LANES), words, 2, _LANES), np.uint64)


def blank_counts(n_assets: int) -> Ints:
    """Room for sums as `[i][j]`. Only the cells with j ≥ i are sure to be written."""
    size = round_up(n_assets, _LANES)
    return np.zeros((size, size), np.int64)


def mirrored(counts: Ints, n_assets: int) -> Ints:
    upper = counts[:n_assets, :n_assets]
    return np.where(np.tri(n_assets, dtype=bool), upper.T, upper)


def table_of(rows: NDArray[Any], dtype: type[np.floating] = np.float64) -> Table:
    table = aligned_zeros((rows.shape[1], words_for(len(rows)) * WORD), dtype)
    table[:, len(rows) :] = np.nan
    table[:, : len(rows)] = rows.T
    return table


def _splat(builder: Any, value: Any, lanes: int) -> Any:
    empty = ir.VectorType(value.type, lanes)(None)
    first = builder.insert_element(empty, value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, empty, ir.VectorType(ir.IntType(32), lanes)(None))


def _vector_at(builder: Any, data: Any, offset: Any, lanes: int) -> Any:
    address = builder.gep(data, [offset])
    return builder.bitcast(address, ir.VectorType(address.type.pointee, lanes).as_pointer())


@intrinsic  # type: ignore[untyped-decorator]
def _compare(typing_context: Any, table: Any, start: Any, level: Any) -> Any:
    """Which of 64 values from the flat position `start` differ from `level`, and which exceed it; never NaN."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(table)(context, builder, arguments[0]).data
        values = builder.load(_vector_at(builder, data, arguments[1], WORD), align=4)
        levels = _splat(builder, arguments[2], WORD)
        masks = [builder.bitcast(builder.fcmp_ordered(test, values, levels), ir.IntType(WORD)) for test in ("!=", ">")]
        return context.make_tuple(builder, signature.return_type, masks)

    return types.UniTuple(types.uint64, 2)(table, types.int64, table.dtype), generate


@intrinsic  # type: ignore[untyped-decorator]
def _tile(typing_context: Any, bits: Any, left: Any, right: Any, words: Any, weight: Any, counts: Any) -> Any:
    """Add weight · Σ sᵢ sⱼ over the first `words` words, for every i of one group and j of another."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        source = context.make_array(bits)(context, builder, arguments[0])
        out = context.make_array(counts)(context, builder, arguments[5])
        i64 = ir.IntType(64)
        vector = ir.VectorType(i64, _LANES)
        count = cgutils.get_or_insert_function(
            builder.module, ir.FunctionType(vector, [vector]), f"llvm.ctpop.v{_LANES}i64"
        )

        def place(group: Any, word: Any, plane: int, lane: int = 0) -> Any:
            row = builder.add(builder.mul(group, builder.extract_value(source.shape, 1)), word)
            return builder.add(builder.mul(row, i64(2 * _LANES)), i64(plane * _LANES + lane))

        totals = [[cgutils.alloca_once_value(builder, vector(None)) for _ in range(2)] for _ in range(_LANES)]
        with cgutils.for_range(builder, arguments[3]) as loop:
            nonzero, positive = (
                builder.load(_vector_at(builder, source.data, place(arguments[2], loop.index, plane), _LANES), align=8)
                for plane in (_NONZERO, _POSITIVE)
            )
            for lane in range(_LANES):
                own = [
                    builder.load(builder.gep(source.data, [place(arguments[1], loop.index, plane, lane)]))
                    for plane in (_NONZERO, _POSITIVE)
                ]
                both = builder.and_(nonzero, _splat(builder, own[0], _LANES))
                differ = builder.and_(both, builder.xor(positive, _splat(builder, own[1], _LANES)))
                for total, places in zip(totals[lane], (both, differ), strict=True):
                    builder.store(builder.add(builder.load(total), builder.call(count, [places])), total)
        for lane in range(_LANES):
            both, differ = map(builder.load, totals[lane])
            change = builder.mul(builder.sub(both, builder.add(differ, differ)), _splat(builder, arguments[4], _LANES))
            row = builder.add(builder.mul(arguments[1], i64(_LANES)), i64(lane))
            start = builder.mul(row, builder.extract_value(out.shape, 1))
            cells = _vector_at(builder, out.data, builder.add(start, builder.mul(arguments[2], i64(_LANES))), _LANES)
            builder.store(builder.add(builder.load(cells, align=8), change), cells, align=8)
        return context.get_dummy_value()

    return types.void(bits, types.int64, types.int64, types.int64, types.int64, counts), generate


@kernel
def add_products(bits: Bits, words: int, weight: int, counts: Ints) -> None:
    """counts[i, j] += weight · Σ sᵢ sⱼ."""
    for left in range(len(bits)):
        for right in range(left, len(bits)):
            _tile(bits, left, right, words, weight, counts)


@kernel
def _pack(table: Table, asset: int, level: float, first: int, words: int, bits: Bits, at: int) -> None:
    """Write the signs of table[asset] − level, from its word `first` on, to `bits` from its word `at` on."""
    group, lane = np.uint64(asset // _LANES), np.uint64(asset % _LANES)
    start = asset * table.shape[1] + first * WORD
    for word in range(words):
        nonzero, positive = _compare(table, start + word * WORD, level)
        bits[group, np.uint64(at + word), _NONZERO, lane] = nonzero
        bits[group, np.uint64(at + word), _POSITIVE, lane] = positive


@kernel
def pack_swap(table: Table, slot: int, row: Floats, words: int, leaving: Bits, entering: Bits) -> None:
    """Empty a slot, and give the other slots' signs about the row that it held and about the row that it will."""
    for asset in range(len(table)):
        old, new = table[asset, slot], row[asset]
        # Unknown for now, so that the two are not compared with each other.
        table[asset, slot] = np.nan
        group, lane = asset // _LANES, asset % _LANES
        # Both in one pass, since reading the table is what takes the time.
        for word in range(words):
            start = asset * table.shape[1] + word * WORD
            before, after = _compare(table, start, old), _compare(table, start, new)
            leaving[group, word, _NONZERO, lane], leaving[group, word, _POSITIVE, lane] = before
            entering[group, word, _NONZERO, lane], entering[group, word, _POSITIVE, lane] = after


@summing_kernel
def pack_about_means(table: Table, words: int, bits: Bits) -> None:
    """Give each asset's signs about the mean of its known values."""
    for asset in range(len(table)):
        total, size, known = 0.0, 0.0, 0.0
        for slot in range(words * WORD):
            value = table[asset, slot]
            total += value if value == value else 0.0
            size += abs(value) if value == value else 0.0
            known += 1.0 if value == value else 0.0
        # Where a price ends as it began, rounding must not choose a sign for all its zero returns.
        mean = total / known if abs(total) > 1e-11 * size else 0.0
        # Nor for a constant, whose mean can round to just beside it.
        for slot in range(words * WORD):
            if table[asset, slot] == table[asset, slot]:
                mean = table[asset, slot] if abs(table[asset, slot] - mean) < 1e-11 * abs(mean) else mean
                break
        _pack(table, asset, mean, 0, words, bits, 0)


@kernel
def add_nonzero_beside(bits: Bits, words: int, everywhere: Ints, unknown: Bits, weights: Ints, counts: Ints) -> None:
    """counts[j, i] += weights[j] · how many of i's signs are not zero where j is known.

    `everywhere` has that number for a j that is always known. `unknown` is `[asset][word]`, and mostly zero.
    """
    for j in range(len(unknown)):
        row, weight = counts[j], weights[j]
        for i in range(len(everywhere)):
            row[i] += weight * everywhere[i]
        any_holes = np.uint64(0)
        for word in range(words):
            any_holes |= unknown[j, word]
        for word in range(words if any_holes else 0):
            holes = unknown[j, word]
            if holes != 0:
                for group in range(len(bits)):
                    for lane in range(_LANES):
                        lost = count_bits(bits[group, word, _NONZERO, lane] & holes)
                        row[np.uint64(group * _LANES + lane)] -= weight * lost


@kernel
def add_comparisons(
    levels: Table, slots: tuple[int, int], table: Table, words: tuple[int, int], weight: int, bits: Bits, counts: Ints
) -> None:
    """counts[i, j] += weight · Σₜ Σₛ sign(table[i, s] − levels[i, t]) · sign(table[j, s] − levels[j, t]).

    t runs over a range of slots and s over a range of words. `bits` is room for `BATCH_WORDS` words.
    """
    # A few words at a time, so that the values compared stay in the cache too.
    for word in range(words[0], words[1], 4):
        width = min(words[1] - word, 4)
        for slot in range(slots[0], slots[1], BATCH_WORDS // width):
            height = min(slots[1] - slot, BATCH_WORDS // width)
            for asset in range(len(table)):
                for each in range(height):
                    _pack(table, asset, levels[asset, slot + each], word, width, bits, each * width)
            add_products(bits, height * width, weight, counts)


@kernel
def normalised(scores: Ints, nonzero: Ints, n_assets: int) -> Floats:
    """Each Σ sᵢ sⱼ over the root of Σ sᵢ² · Σ sⱼ², all taken where both assets are known."""
    matrix = np.empty((n_assets, n_assets))
    for i in range(n_assets):
        for j in range(i, n_assets):
            matrix[i, j] = matrix[j, i] = scores[i, j] / np.sqrt(float(nonzero[i, j]) * float(nonzero[j, i]))
    return matrix
