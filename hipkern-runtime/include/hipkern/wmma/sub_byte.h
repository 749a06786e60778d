// The names of the experimental types, so that the only error about them is that of `fragment`.
#ifndef HIPKERN_WMMA_SUB_BYTE_H
#define HIPKERN_WMMA_SUB_BYTE_H

#include <hipkern/wmma/fragment.h>

namespace nvcuda {
namespace wmma {

namespace experimental {
namespace precision {
struct u4;
struct s4;
struct b1;
}  // namespace precision
enum bmmaBitOp { bmmaBitOpXOR = 1, bmmaBitOpAND };
enum bmmaAccumulateOp { bmmaAccumulateOpPOPC = 1 };
}  // namespace experimental

template <class Sums, class Left, class Right>
HIPKERN_DEVICE void bmma_sync(Sums&, const Left&, const Right&, const Sums&,
                              experimental::bmmaBitOp = experimental::bmmaBitOpXOR,
                              experimental::bmmaAccumulateOp = experimental::bmmaAccumulateOpPOPC);

template <class Use, int Depth, class Type, class Order, hipkern::when<(Depth > 16)> = 0>
HIPKERN_DEVICE void load_matrix_sync(fragment<Use, 8, 8, Depth, Type, Order>&, const void*, unsigned);

}  // namespace wmma
}  // namespace nvcuda

namespace hipkern {
namespace fragments {

template <> struct operand<nvcuda::wmma::experimental::precision::u4> : operand_of<unsigned, int, 0> {};
template <> struct operand<nvcuda::wmma::experimental::precision::s4> : operand_of<int, int, 0> {};
template <> struct operand<nvcuda::wmma::experimental::precision::b1> : operand_of<unsigned, int, 0> {};

}  // namespace fragments
}  // namespace hipkern

#endif
