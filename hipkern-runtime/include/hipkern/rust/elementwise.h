// Runs a body on each element of its operands. A thread takes a chunk of `V` neighbours, copies it to
// registers in accesses of up to 16 bytes, and copies back what the body may have changed. The compiler
// drops the load of an output that the body only writes.
#ifndef HIPKERN_RUST_ELEMENTWISE_H
#define HIPKERN_RUST_ELEMENTWISE_H

#include <hipkern/rust/integer_methods.h>
#include <hipkern/rust/memory.h>

namespace rs {

// Mirrors `Walk` in kernel/elementwise.rs. The axis that counts fastest comes first.
template <usize Operands> struct walk {
    usize is_strided, chunks, chunks_in_row, reciprocal, skew, skew_mask, axes;
    usize shape[6], positions[6], strides[Operands][6];
};

template <usize Number, class T> struct numbered { T* data; };
template <usize Number, class T> RS_FN numbered<Number, T> operand(T* data) { return {data}; }

// Elements that are `stride` apart.
template <class T> struct line_of {
    T* data;
    usize stride;
};

template <class T> struct held { typedef T type; static constexpr bool is_written = true; };
template <class T> struct held<const T> { typedef T type; static constexpr bool is_written = false; };

// A thread's copy of `V` elements.
template <usize V, class T> struct chunk_of {
    typedef array<typename held<T>::type, V> elements;
    typedef in_words<elements> wide;
    typename packet<elements>::type copy;
    line_of<T> from;
    bool is_wide;

    RS_FN chunk_of(line_of<T> from, bool is_dense)
        : from(from), is_wide(is_dense || (from.stride == 1 && usize(from.data) % alignof(wide) == 0)) {
        wide whole;
        if (is_wide) {
            whole = *(const wide*)from.data;
        } else {
            RS_UNROLL
            for (usize i = 0; i < V; i++) copy.value.items[i] = from.data[i * from.stride];
            whole = rs::transmute<wide>(copy);
        }
        copy = rs::transmute<decltype(copy)>(whole);
    }

    RS_FN void put_back() {
        if constexpr (held<T>::is_written) {
            if (is_wide) {
#if defined(HIPKERN_NVIDIA)
                // Where it can see how the address was made, NVRTC forgets that it is aligned, and stores word by word.
                asm("" : "+l"(from.data));
                __builtin_assume(__isGlobal(from.data));
#endif
                *(decltype(copy)*)from.data = copy;
            } else {
                RS_UNROLL
                for (usize i = 0; i < V; i++) from.data[i * from.stride] = copy.value.items[i];
            }
        }
    }
};

// `position` is that of the first element, and `step` what each further one adds to that.
template <usize V, class Body, class... T> RS_FN void on_chunks(Body body, usize position, usize step, chunk_of<V, T>... all) {
    RS_UNROLL
    for (usize i = 0; i < V; i++) body(position + i * step, &all.copy.value.items[i]...);
    (all.put_back(), ...);
}

// Runs the elements from `first` on, of lines that have `length`. `first` may lie ahead of their start.
template <usize V, class Body, class... T>
RS_FN void on_lines(Body body, bool is_dense, usize first, usize length, usize position, usize step, line_of<T>... all) {
    if (__builtin_expect(first < length && first + V <= length, 1)) {
        rs::on_chunks<V>(body, position + first * step, step, chunk_of<V, T>({all.data + first * all.stride, all.stride}, is_dense)...);
        return;
    }
    RS_UNROLL_BY(1)
    for (usize i = first; i != first + V; i++)
        if (i < length) body(position + i * step, all.data + i * all.stride...);
}

// Calls `visit` for this thread's share of `count` chunks. On the CPU that is a run, and on a GPU nearly always one.
template <class Visit> RS_FN void share_out(usize count, Visit visit) {
#if defined(HIPKERN_CPU)
    const usize each = (count - 1) / rs::grid_threads() + 1, start = rs::index() * each;
    const usize end = start + each < count ? start + each : count;
#pragma GCC unroll 2
    for (usize chunk = start; chunk < end; chunk++) visit(chunk);
#else
    RS_UNROLL_BY(1)
    for (usize chunk = rs::index(); chunk < count; chunk += rs::grid_threads()) visit(chunk);
#endif
}

// At most two axes. Each row of each operand has its elements side by side, and is aligned `skew` of them ahead of its start.
template <usize V, usize, class Words, class Body, usize... N, class... T>
RS_FN void each_dense(const Words& words, Body body, numbered<N, T>... all) {
    const auto walk = rs::transmute<rs::walk<sizeof...(T)>>(words);
    const auto in_row = [&](u32 row, usize chunk) RS_INLINED {
        rs::on_lines<V>(body, true, chunk * V - walk.skew, walk.shape[0], row * walk.positions[1], walk.positions[0],
                        line_of<T>{all.data + row * walk.strides[N][1], 1}...);
    };
#if defined(HIPKERN_CPU)
    if (walk.axes == 1) return rs::share_out(walk.chunks, [&](usize chunk) RS_INLINED { in_row(0, chunk); });
#endif
    rs::share_out(walk.chunks, [&](usize chunk) RS_INLINED {
        const u32 row = rs::mul_high(u64(u32(chunk)), u64(walk.reciprocal));
        in_row(row, chunk - u64(row) * u32(walk.chunks_in_row));
    });
}

RS_FN usize quotient(usize a, usize b) { return (a | b) >> 32 ? a / b : u32(a) / u32(b); }

RS_FN usize offset_of_row(const usize (&place)[6], const usize (&strides)[6], usize axes) {
    usize offset = place[1] * strides[1];
    if (axes > 2) {
        RS_UNROLL
        for (usize axis = 2; axis < 6; axis++) offset += place[axis] * strides[axis];
    }
    return offset;
}

// Any operands. A row's chunks start where the operand `Leader` is aligned.
template <usize V, usize Leader, class Words, class Body, usize... N, class... T>
RS_FN void each_strided(const Words& words, Body body, numbered<N, T>... all) {
    const auto walk = rs::transmute<rs::walk<sizeof...(T)>>(words);
    rs::share_out(walk.chunks, [&](usize chunk) RS_INLINED {
        usize place[6] = {chunk};
        RS_UNROLL
        for (usize axis = 0; axis < 5; axis++) {
            if (axis + 1 >= walk.axes) break;
            const usize size = axis ? walk.shape[axis] : walk.chunks_in_row;
            place[axis + 1] = rs::quotient(place[axis], size);
            place[axis] -= place[axis + 1] * size;
        }
        const usize position = rs::offset_of_row(place, walk.positions, walk.axes);
        [&](line_of<T>... rows) RS_INLINED {
            const usize skew = ((N == Leader ? usize(rows.data) / sizeof(T) : 0) + ...) & walk.skew_mask;
            rs::on_lines<V>(body, false, place[0] * V - skew, walk.shape[0], position, walk.positions[0], rows...);
        }(line_of<T>{all.data + rs::offset_of_row(place, walk.strides[N], walk.axes), walk.strides[N][0]}...);
    });
}

}  // namespace rs

#endif
