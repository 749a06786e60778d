// `fragment`: a lane's part of a matrix that a warp holds.
#ifndef HIPKERN_WMMA_FRAGMENT_H
#define HIPKERN_WMMA_FRAGMENT_H

#include <hipkern/wmma/elements.h>
#include <hipkern/wmma/layout.h>

namespace nvcuda {
namespace wmma {

struct matrix_a;
struct matrix_b;
struct accumulator;
struct row_major;
struct col_major;
enum layout_t { mem_row_major, mem_col_major };

}  // namespace wmma
}  // namespace nvcuda

namespace hipkern {
namespace fragments {

// What follows from the arguments of a fragment.
template <class Use, int Rows, int Columns, int Depth, class Type> struct form {
    typedef typename operand<Type>::stored stored;

    static constexpr bool is_sums = same<Use, nvcuda::wmma::accumulator>::value;
    static constexpr bool exists =
        is_shape(Rows, Columns, Depth) && (is_sums ? is_sum<Type>(Depth) : operand<Type>::depth == Depth);

    static constexpr bool lines_are_rows = is_sums ? Rows >= Columns : same<Use, nvcuda::wmma::matrix_a>::value;
    static constexpr unsigned lines = lines_are_rows ? Rows : Columns;
    static constexpr unsigned length = is_sums ? Rows * Columns / lines : Depth;
    static constexpr unsigned run = is_sums ? 2 : sizeof(stored) < 4 ? 4 / sizeof(stored) : 1;
    // Whether its lines are those of the sums.
    static constexpr bool is_major = lines_are_rows == (Rows >= Columns);
    typedef layout<lines, length, run, is_major> places;

    // An operand of f16 repeats its elements up to the 16 that sm_70 needs.
    static constexpr unsigned size = !is_sums && same<Type, __half>::value ? 16 : places::count;
};

}  // namespace fragments
}  // namespace hipkern

namespace nvcuda {
namespace wmma {

template <class Type, int Size, int Stored = Size> struct alignas(8) __frag_base {
    enum { num_elements = Size };
    enum { num_storage_elements = Stored };
    typedef Type element_type;
    typedef typename hipkern::fragments::operand<Type>::stored storage_element_type;

    storage_element_type x[Stored];
};

template <class Use, int Rows, int Columns, int Depth, class Type, class Order = void>
class fragment : public __frag_base<Type, hipkern::fragments::form<Use, Rows, Columns, Depth, Type>::size> {
    typedef hipkern::fragments::form<Use, Rows, Columns, Depth, Type> form;
    static constexpr bool has_order = hipkern::same<Order, row_major>::value || hipkern::same<Order, col_major>::value;
    static constexpr bool is_sub_byte = Rows == 8 && Columns == 8 && (Depth == 32 || Depth == 128);

    // Of the three fragments of a product, one says so.
    static_assert(!hipkern::same<Use, matrix_a>::value || !is_sub_byte,
                  "wmma's experimental types u4, s4 and b1 need an NVIDIA GPU and CUDA's own mma.h: "
                  "use `signed char` or `unsigned char`, or put this under `#ifdef HIPKERN_NVIDIA`");
    static_assert(form::exists || is_sub_byte,
                  "wmma has no such fragment. It has 16x16x16, 32x8x16 and 8x32x16 of half, __nv_bfloat16, signed char "
                  "and unsigned char, with sums of float, half or int; 16x16x8 of precision::tf32, with sums of float; "
                  "and 8x8x4 of double");
    static_assert(has_order != form::is_sums,
                  "the last argument of a matrix_a or matrix_b is row_major or col_major, and an accumulator has none");
    static_assert(HIPKERN_WAVE_SIZE == hipkern::fragments::warp_lanes || Rows == 0,
                  "nvcuda::wmma needs waves of 32 lanes, and this program has 64: "
                  "give it `wave = 32`, and keep AMD's builtins across lanes out of it");
};

template <class Type, int Size, int Stored>
HIPKERN_FUNCTION void fill_fragment(__frag_base<Type, Size, Stored>& whole,
                                    const typename hipkern::fragments::operand<Type>::stored& value) {
    const auto copy = value;
    HIPKERN_WMMA_UNROLL
    for (int index = 0; index < Stored; index++) whole.x[index] = copy;
}

}  // namespace wmma
}  // namespace nvcuda

#endif
