// A `gpu::Tensor` or a `gpu::TensorMut`, as a `hip!` body sees it.
#ifndef HIPKERN_TENSOR_H
#define HIPKERN_TENSOR_H

#include <hipkern/base.h>

namespace hipkern {

template <class T, usize N> struct tensor {
    span<T> memory;
    array<usize, N> sizes, steps;

    HIPKERN_INLINE T* data() const { return memory.data(); }
    HIPKERN_INLINE usize shape(usize axis) const { return sizes[axis]; }
    HIPKERN_INLINE usize stride(usize axis) const { return steps[axis]; }

    template <class... I> HIPKERN_INLINE T& operator()(I... indices) const {
        static_assert(sizeof...(I) == N, "a tensor takes one index for each of its axes");
        usize axis = 0, offset = 0;
        const usize each[] = {(offset += along(axis++, (usize)indices))...};
        return memory.data()[each[N - 1]];
    }

    HIPKERN_INLINE usize along(usize axis, usize index) const {
#if defined(HIPKERN_CHECK)
        if (index >= sizes[axis]) hipkern_check_index(index, sizes[axis]);
#endif
        return index * steps[axis];
    }
};

template <class T, usize N>
HIPKERN_INLINE tensor<T, N> make_tensor(span<T> memory, array<usize, N> shape, array<usize, N> strides) {
    return {memory, shape, strides};
}

}  // namespace hipkern

#endif
