// From a tensor's indices to its elements. The forms without a `site` are those that a launch has proved.
#ifndef HIPKERN_RUST_TENSORS_H
#define HIPKERN_RUST_TENSORS_H

#include <hipkern/rust/slices.h>

namespace rs {

template <u32 Axis> RS_FN usize within(usize index, usize) { return index; }
template <u32 Axis> RS_FN usize within(usize index, usize size, site at) {
    return check(index < size, at, hipkern::fault_axis + Axis, index, size), index;
}

template <class T> RS_FN T dot() { return 0; }
template <class T, class... Rest> RS_FN T dot(usize index, usize stride, Rest... rest) {
    return T(index) * T(stride) + rs::dot<T>(rest...);
}

// `pairs` are each an index and its stride. The short form is for a tensor that spans fewer than 2^32 elements.
template <class... Pairs> RS_FN usize offset(usize, Pairs... pairs) { return rs::dot<usize>(pairs...); }
template <class... Pairs> RS_FN usize short_offset(usize, Pairs... pairs) { return rs::widened(rs::dot<u32>(pairs...)); }

// The memory of a part of a tensor. Its length stays, since that only bounds the offsets.
template <class T> RS_FN slice<T> shifted(slice<T> all, usize start) { return {all.data + start, all.length}; }

template <class T> RS_FN slice<T> row(slice<T> all, usize start, usize length, usize) { return {all.data + start, length}; }
template <class T> RS_FN slice<T> row(slice<T> all, usize start, usize length, usize stride, site at) {
    check(stride == 1 || length <= 1, at, hipkern::fault_row, stride);
    return {all.data + start, length};
}

}  // namespace rs

#endif
