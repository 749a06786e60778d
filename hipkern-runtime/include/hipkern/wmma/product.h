// `mma_sync`: picks a way to multiply, and adds the sums so far.
#ifndef HIPKERN_WMMA_PRODUCT_H
#define HIPKERN_WMMA_PRODUCT_H

#include <hipkern/wmma/fragment.h>
#include <hipkern/wmma/plain.h>
#if defined(HIPKERN_AMD)
#include <hipkern/wmma/amd.h>
#endif

namespace hipkern {
namespace fragments {

template <class Type, class Major, class Minor, class Sums, class Stored>
HIPKERN_FUNCTION array<typename operand<Type>::sum, Sums::count> product(const Stored* major, const Stored* minor) {
#if defined(HIPKERN_WMMA_HAS_INSTRUCTIONS)
    if constexpr (instruction<Type>::exists) {
        if (__builtin_expect(all_warps_are_here(), 1)) return matrix_product<Type, Major, Minor, Sums>(major, minor);
    }
#endif
    return plain_product<Type, Major, Minor, Sums>(major, minor);
}

// With `saturates`, what is too large for `Result` becomes its largest number, and NaN becomes 0.
template <class Result, class Sum> HIPKERN_FUNCTION Result add(Sum product, Sum before, bool saturates) {
    if constexpr (same<Result, int>::value) {
        const int wrapped = (unsigned)product + (unsigned)before;
        const bool overflows = ((wrapped ^ product) & (wrapped ^ before)) < 0;
        return saturates && overflows ? (before < 0 ? -0x7fffffff - 1 : 0x7fffffff) : wrapped;
    } else {
        const Sum most = sizeof(Result) == 2 ? 65504 : sizeof(Result) == 4 ? 0x1.fffffep127 : 0x1.fffffffffffffp1023;
        const Sum sum = product + before;
        const Sum finite = sum != sum ? 0 : sum > most ? most : sum < -most ? -most : sum;
        return Result(saturates ? finite : sum);
    }
}

// Has the sums made here. Clang would put off each addition until its result is used, and spill the products meanwhile.
template <class Type, unsigned Count> HIPKERN_FUNCTION void settle(Type (&sums)[Count]) {
#if defined(HIPKERN_AMD)
    unsigned words[sizeof(sums) / 4];
    copy_bytes(words, sums, sizeof(words));
#pragma unroll
    for (unsigned& word : words) __asm volatile("" : "+v"(word));
    copy_bytes(sums, words, sizeof(words));
#endif
}

}  // namespace fragments
}  // namespace hipkern

namespace nvcuda {
namespace wmma {

template <int Rows, int Columns, int Depth, class Result, class Type, class LeftOrder, class RightOrder, class Before>
HIPKERN_FUNCTION void mma_sync(fragment<accumulator, Rows, Columns, Depth, Result>& result,
                               const fragment<matrix_a, Rows, Columns, Depth, Type, LeftOrder>& left,
                               const fragment<matrix_b, Rows, Columns, Depth, Type, RightOrder>& right,
                               const fragment<accumulator, Rows, Columns, Depth, Before>& before, bool satf = false) {
    namespace own = hipkern::fragments;
    static_assert(own::is_sum_of<Result, Type>() && own::is_sum_of<Before, Type>(),
                  "the accumulators do not go with the operands: half has sums of float or half, __nv_bfloat16 and "
                  "tf32 of float, and the chars of int");
    typedef typename own::operand<Type>::sum sum;
    typedef typename own::form<matrix_a, Rows, Columns, Depth, Type>::places of_left;
    typedef typename own::form<matrix_b, Rows, Columns, Depth, Type>::places of_right;
    typedef typename own::form<accumulator, Rows, Columns, Depth, sum>::places of_sums;

    hipkern::array<sum, of_sums::count> products;
    if constexpr (Rows >= Columns) {
        products = own::product<Type, of_left, of_right, of_sums>(left.x, right.x);
    } else {
        products = own::product<Type, of_right, of_left, of_sums>(right.x, left.x);
    }
    HIPKERN_WMMA_UNROLL
    for (unsigned index = 0; index < of_sums::count; index++) {
        result.x[index] = own::add<Result>(products[index], (sum)before.x[index], satf);
    }
    own::settle(result.x);
}

}  // namespace wmma
}  // namespace nvcuda

#endif
