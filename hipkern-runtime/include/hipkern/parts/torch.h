// What kernels use of PyTorch's C++: its narrow floats, and the accessors that carry a tensor's shape.
#ifndef HIPKERN_PARTS_TORCH_H
#define HIPKERN_PARTS_TORCH_H

#include <hipkern/torch/numbers.h>

namespace at {

template <class Type> HIPKERN_FUNCTION Type ceil_div(Type a, Type b) { return (a + b - 1) / b; }
template <class Type> HIPKERN_FUNCTION Type round_up(Type a, Type b) { return at::ceil_div(a, b) * b; }
namespace cuda {
template <class Type> HIPKERN_FUNCTION Type ATenCeilDiv(Type a, Type b) { return at::ceil_div(a, b); }
}

template <class Type> struct DefaultPtrTraits { typedef Type* PtrType; };
template <class Type> struct RestrictPtrTraits { typedef Type* __restrict__ PtrType; };

template <class Type, size_t Rank, template <class> class Traits = DefaultPtrTraits, class Index = int64_t>
struct TensorAccessor {
    Type* data_;
    const Index* sizes_;
    const Index* strides_;

    HIPKERN_FUNCTION Type* data() const { return data_; }
    HIPKERN_FUNCTION Index size(Index axis) const { return sizes_[axis]; }
    HIPKERN_FUNCTION Index stride(Index axis) const { return strides_[axis]; }
    HIPKERN_FUNCTION decltype(auto) operator[](Index at) const {
        return TensorAccessor<Type, Rank - 1, Traits, Index>{data_ + at * strides_[0], sizes_ + 1, strides_ + 1}.or_element();
    }
    HIPKERN_FUNCTION TensorAccessor or_element() const { return *this; }
};

template <class Type, template <class> class Traits, class Index> struct TensorAccessor<Type, 0, Traits, Index> {
    Type* data_;
    const Index* sizes_;
    const Index* strides_;

    HIPKERN_FUNCTION Type& or_element() const { return *data_; }
};

template <class Type, size_t Rank, template <class> class Traits = DefaultPtrTraits, class Index = int64_t>
struct GenericPackedTensorAccessor {
    Type* data_;
    Index sizes_[Rank];
    Index strides_[Rank];

    HIPKERN_FUNCTION Type* data() const { return data_; }
    HIPKERN_FUNCTION Index size(Index axis) const { return sizes_[axis]; }
    HIPKERN_FUNCTION Index stride(Index axis) const { return strides_[axis]; }
    HIPKERN_FUNCTION decltype(auto) operator[](Index at) const {
        return TensorAccessor<Type, Rank, Traits, Index>{data_, sizes_, strides_}[at];
    }
};

template <class Type, size_t Rank, template <class> class Traits = DefaultPtrTraits>
using PackedTensorAccessor32 = GenericPackedTensorAccessor<Type, Rank, Traits, int32_t>;
template <class Type, size_t Rank, template <class> class Traits = DefaultPtrTraits>
using PackedTensorAccessor64 = GenericPackedTensorAccessor<Type, Rank, Traits, int64_t>;
template <class Type, size_t Rank, template <class> class Traits = DefaultPtrTraits, class Index = int64_t>
using PackedTensorAccessor = GenericPackedTensorAccessor<Type, Rank, Traits, Index>;

}  // namespace at

#endif
