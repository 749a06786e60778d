// Loads and stores of fragments. The lanes of a warp meet before and after each, so they need no `__syncwarp`.
#ifndef HIPKERN_WMMA_MEMORY_H
#define HIPKERN_WMMA_MEMORY_H

#include <hipkern/wmma/fragment.h>

namespace hipkern {
namespace fragments {

// Copies `Run` elements, which are the given numbers of elements apart.
template <unsigned Run, class Stored>
HIPKERN_FUNCTION void copy_run(Stored* to, usize to_gap, const Stored* from, usize from_gap) {
#if defined(HIPKERN_AMD)
    // CUDA asks for more alignment than this of the pointer and the stride.
    struct alignas(Run * sizeof(Stored) < 8 ? Run * sizeof(Stored) : 8) whole { Stored all[Run]; };
    if (__builtin_constant_p(to_gap == 1 && from_gap == 1) && to_gap == 1 && from_gap == 1) {
        __builtin_memcpy((whole*)to, (const whole*)from, sizeof(whole));
        return;
    }
#endif
    HIPKERN_WMMA_UNROLL
    for (unsigned within = 0; within < Run; within++) to[within * to_gap] = from[within * from_gap];
}

// Calls `visit` with the first index of each of the lane's runs, its offset in memory, and the gap of its elements there.
template <class Form, class Visit> HIPKERN_FUNCTION void each_run(unsigned stride, bool is_row_major, Visit visit) {
    typedef typename Form::places places;
    const bool lines_are_dense = is_row_major == Form::lines_are_rows;
    const usize across = lines_are_dense ? stride : 1;
    const usize along = lines_are_dense ? 1 : stride;
    const unsigned lane = wave::lane();
    wave::sync(whole_warp());
    HIPKERN_WMMA_UNROLL
    for (unsigned block = 0; block < places::blocks; block++) {
        HIPKERN_WMMA_UNROLL
        for (unsigned step = 0; step < places::steps; step++) {
            const usize offset = places::line(lane, block) * across + places::start(lane, step) * along;
            visit(places::index(block, step, 0), offset, along);
        }
    }
    wave::sync(whole_warp());
}

template <class Form, class Stored>
HIPKERN_FUNCTION void load(Stored* elements, const Stored* memory, unsigned stride, bool is_row_major) {
    each_run<Form>(stride, is_row_major, [&](unsigned index, usize offset, usize gap) {
        copy_run<Form::run>(elements + index, 1, memory + offset, gap);
    });
    HIPKERN_WMMA_UNROLL
    for (unsigned index = Form::places::count; index < Form::size; index++) {
        elements[index] = elements[index % Form::places::count];
    }
}

template <class Form, class Stored>
HIPKERN_FUNCTION void store(Stored* memory, const Stored* elements, unsigned stride, bool is_row_major) {
    each_run<Form>(stride, is_row_major, [&](unsigned index, usize offset, usize gap) {
        copy_run<Form::run>(memory + offset, gap, elements + index, 1);
    });
}

}  // namespace fragments
}  // namespace hipkern

namespace nvcuda {
namespace wmma {

template <class Use, int Rows, int Columns, int Depth, class Type, class Order,
          hipkern::when<!hipkern::same<Use, accumulator>::value && Depth <= 16> = 0>
HIPKERN_FUNCTION void load_matrix_sync(fragment<Use, Rows, Columns, Depth, Type, Order>& operand,
                                       const typename hipkern::fragments::operand<Type>::stored* memory, unsigned stride) {
    typedef hipkern::fragments::form<Use, Rows, Columns, Depth, Type> form;
    hipkern::fragments::load<form>(operand.x, memory, stride, hipkern::same<Order, row_major>::value);
}

template <int Rows, int Columns, int Depth, class Type>
HIPKERN_FUNCTION void load_matrix_sync(fragment<accumulator, Rows, Columns, Depth, Type>& sums,
                                       const typename hipkern::fragments::operand<Type>::stored* memory, unsigned stride,
                                       layout_t order) {
    typedef hipkern::fragments::form<accumulator, Rows, Columns, Depth, Type> form;
    hipkern::fragments::load<form>(sums.x, memory, stride, order == mem_row_major);
}

template <int Rows, int Columns, int Depth, class Type>
HIPKERN_FUNCTION void store_matrix_sync(typename hipkern::fragments::operand<Type>::stored* memory,
                                        const fragment<accumulator, Rows, Columns, Depth, Type>& sums, unsigned stride,
                                        layout_t order) {
    typedef hipkern::fragments::form<accumulator, Rows, Columns, Depth, Type> form;
    hipkern::fragments::store<form>(memory, sums.x, stride, order == mem_row_major);
}

}  // namespace wmma
}  // namespace nvcuda

#endif
