"""Dot products of 16-bit rows, modulo 2³², at the rate of the processor's multiply-add-pairs instruction.

numba cannot be coaxed into that instruction at full width, so the innermost loop is written as portable LLVM
vector code. It compiles on any processor; x86 turns each step into one `vpdpwssd` or `vpmaddwd`.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.extending import intrinsic
from numpy.typing import NDArray

from lockstep_core.arrays import Ints
from lockstep_core.jit import kernel

# The tile's sums must fit the vector registers: 32 with AVX-512, else 16. numba keys its cache on the same
# features, so a cached kernel always matches these constants.
_WIDE = "+avx512bw" in cpu_target.target_context.codegen().magic_tuple()[2]
_LANES, _LEFT, _RIGHT = (32, 4, 6) if _WIDE else (16, 4, 3)
ROW_MULTIPLE = 12

# This many right-hand rows of a stretch stay in the second-level cache while the left-hand rows pass.
_PANEL = 96


@intrinsic  # type: ignore[untyped-decorator]
def _tile(typing_context: Any, rows: Any, left: Any, right: Any, length: Any, sums: Any) -> Any:
    """sums[a, b] = Σₜ rows[left + (a, t)] · rows[right + (b, t)] for t < length, wrapping at 32 bits."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        matrix = context.make_array(rows)(context, builder, arguments[0])
        out = context.make_array(sums)(context, builder, arguments[4])
        width = builder.extract_value(matrix.shape, 1)
        i16, i32, i64 = ir.IntType(16), ir.IntType(32), ir.IntType(64)
        narrow, wide, paired = (
            ir.VectorType(i16, _LANES),
            ir.VectorType(i32, _LANES),
            ir.VectorType(i32, _LANES // 2),
        )

        def load(corner: Any, row: int, step: Any) -> Any:
            top, start = cgutils.unpack_tuple(builder, corner)
            offset = builder.add(builder.mul(builder.add(top, i64(row)), width), builder.add(start, step))
            address = builder.bitcast(builder.gep(matrix.data, [offset]), narrow.as_pointer())
            return builder.sext(builder.load(address, align=2), wide)

        def every_other(vector: Any, first: int) -> Any:
            return builder.shuffle_vector(vector, vector, paired(list(range(first, _LANES, 2))))

        totals = [cgutils.alloca_once_value(builder, paired(None)) for _ in range(_LEFT * _RIGHT)]
        with cgutils.for_range_slice(builder, i64(0), arguments[3], i64(_LANES)) as (step, _):
            lefts = [load(arguments[1], a, step) for a in range(_LEFT)]
            for b in range(_RIGHT):
                right_row = load(arguments[2], b, step)
                for a in range(_LEFT):
                    product = builder.mul(lefts[a], right_row)
                    pairs = builder.add(every_other(product, 0), every_other(product, 1))
                    total = totals[a * _RIGHT + b]
                    builder.store(builder.add(builder.load(total), pairs), total)
        add_lanes = cgutils.get_or_insert_function(
            builder.module, ir.FunctionType(i32, [paired]), f"llvm.vector.reduce.add.v{_LANES // 2}i32"
        )
        for cell, total in enumerate(totals):
            builder.store(builder.call(add_lanes, [builder.load(total)]), builder.gep(out.data, [i64(cell)]))
        return context.get_dummy_value()

    return types.void(rows, left, right, length, sums), generate


@kernel
def correct_products(rows: NDArray[np.int16], length: int, lag: int, products: Ints) -> None:
    """Make products[i, j] = Σₜ rows[i, t] · rows[j, t + lag] for t < length, if it is within 2³¹ of that.

    At lag 0 only the cells with j ≥ i are sure to be written.
    """
    sums = np.empty((_LEFT, _RIGHT), np.int32)
    for panel in range(0, len(rows), _PANEL):
        for j in range(0, len(rows), _LEFT):
            for i in range(panel, min(panel + _PANEL, len(rows)), _RIGHT):
                if lag == 0 and i >= j + _LEFT:
                    break
                _tile(rows, (j, lag), (i, 0), length, sums)
                for b in range(_RIGHT):
                    for a in range(_LEFT):
                        row, column = np.uint64(i + b), np.uint64(j + a)
                        products[row, column] += np.int32(sums[a, b] - products[row, column])
