// Slices, and the checks that keep every access inside one.
#ifndef HIPKERN_RUST_SLICES_H
#define HIPKERN_RUST_SLICES_H

#include <hipkern/rust/types.h>

namespace rs {

template <class T> struct slice;
template <class T, usize N> RS_FN constexpr slice<T> view(array<T, N>& all) { return {all.items, N}; }
template <class T, usize N> RS_FN constexpr slice<const T> view(const array<T, N>& all) { return {all.items, N}; }
template <class T> RS_FN constexpr slice<T> view(slice<T> all) { return all; }
template <class T> RS_FN constexpr auto view(T* all) { return rs::view(rs::place(all)); }

template <class T> struct slice {
    T* data;
    usize length;

    slice() = default;
    RS_FN constexpr slice(T* data, usize length) : data(data), length(length) {}
    // Rust's coercions: from `&mut [T]`, from a reference to an array, and through references.
    template <class U> RS_FN constexpr slice(slice<U> other) : data(other.data), length(other.length) {}
    template <class U> RS_FN constexpr slice(U* other) : slice(rs::view(other)) {}
};

template <class T> RS_FN slice<const T> read_only(slice<T> all) { return all; }

// The launcher has made sure of it, with the same number. NVRTC would forget what a function assumes.
#if defined(HIPKERN_CPU)
#define RS_ASSUME_ALIGNED(all) (usize(all.data) & 15 ? __builtin_unreachable() : void())
#else
#define RS_ASSUME_ALIGNED(all) __builtin_assume((usize(all.data) & 15) == 0)
#endif

// iterators.h has what a loop needs of these.
template <class T> struct range { T start, end; };
template <class T> struct range_inclusive { T start, end; bool done; };
template <class T> struct range_from { T start; };
template <class T> struct range_to { T end; };
template <class T> struct range_to_inclusive { T end; };
struct range_full {};

template <class T, class Item> RS_FN bool contains(range<T> all, Item item) {
    return all.start <= rs::place(item) && rs::place(item) < all.end;
}
template <class T, class Item> RS_FN bool contains(range_inclusive<T> all, Item item) {
    return all.start <= rs::place(item) && rs::place(item) <= all.end;
}

// The bounds that an index stands for. An end that would overflow is out of range as it is.
RS_FN usize after(usize last) { return last + (last + 1 != 0); }
RS_FN range<usize> bounds(range<usize> part, usize) { return part; }
RS_FN range<usize> bounds(range_inclusive<usize> part, usize) { return {part.start, after(part.end)}; }
RS_FN range<usize> bounds(range_from<usize> part, usize length) { return {part.start, length}; }
RS_FN range<usize> bounds(range_to<usize> part, usize) { return {0, part.end}; }
RS_FN range<usize> bounds(range_to_inclusive<usize> part, usize) { return {0, after(part.end)}; }
RS_FN range<usize> bounds(range_full, usize length) { return {0, length}; }

template <class T> RS_FN T& at(slice<T> all, usize index, site here) {
    check(index < all.length, here, hipkern::fault_index, index, all.length);
    return all.data[index];
}
template <class T, usize N> RS_FN T& at(array<T, N>& all, usize index, site here) {
    check(index < N, here, hipkern::fault_index, index, N);
    return all.items[index];
}
template <class T, usize N> RS_FN const T& at(const array<T, N>& all, usize index, site here) {
    check(index < N, here, hipkern::fault_index, index, N);
    return all.items[index];
}

template <class All, class Range> RS_FN auto part(All&& whole, Range range, site here) {
    const auto all = rs::view(whole);
    const auto wanted = rs::bounds(range, all.length);
    check(wanted.end <= all.length, here, hipkern::fault_range_end, wanted.end, all.length);
    check(wanted.start <= wanted.end, here, hipkern::fault_range_order, wanted.start, wanted.end);
    return decltype(rs::view(whole))(all.data + wanted.start, wanted.end - wanted.start);
}

template <class T> RS_FN T* pick(slice<T> all, usize index) { return all.data + index; }
template <class T, class Range> RS_FN slice<T> pick(slice<T> all, Range range) {
    const auto wanted = rs::bounds(range, all.length);
    return {all.data + wanted.start, wanted.end - wanted.start};
}

template <class All, class Range> RS_FN auto part(All&& whole, Range range) { return rs::pick(rs::view(whole), range); }

RS_FN bool fits(usize index, usize length) { return index < length; }
template <class Range> RS_FN bool fits(Range range, usize length) {
    const auto wanted = rs::bounds(range, length);
    return wanted.start <= wanted.end && wanted.end <= length;
}

template <class All> RS_FN usize len(All all) { return rs::view(all).length; }
template <class All> RS_FN bool is_empty(All all) { return rs::len(all) == 0; }

template <class All, class I> RS_FN auto get_unchecked_mut(All all, I index) { return rs::pick(rs::view(all), index); }
template <class All, class I> RS_FN auto get_unchecked(All all, I index) {
    return rs::pick(rs::read_only(rs::view(all)), index);
}
template <class All, class I> RS_FN auto get_mut(All all, I index) {
    typedef option<decltype(rs::get_unchecked_mut(all, index))> Found;
    return rs::fits(index, rs::len(all)) ? Found{true, rs::get_unchecked_mut(all, index)} : Found{};
}
template <class All, class I> RS_FN auto get(All all, I index) { return rs::get_mut(rs::read_only(rs::view(all)), index); }
template <class All> RS_FN auto first(All all) { return rs::get(all, usize(0)); }
template <class All> RS_FN auto last(All all) { return rs::get(all, rs::len(all) - 1); }

template <class All> RS_FN auto first_mut(All all) { return rs::get_mut(all, usize(0)); }
template <class All> RS_FN auto last_mut(All all) { return rs::get_mut(all, rs::len(all) - 1); }

// The element at `index`, and all but one of the elements from `rest` on.
template <class T> RS_FN auto split_off(slice<T> all, usize index, usize rest) {
    typedef option<tuple<T*, slice<T>>> Found;
    return all.length == 0 ? Found{} : Found{true, {all.data + index, {all.data + rest, all.length - 1}}};
}
template <class All> RS_FN auto split_first(All all) { return rs::split_off(rs::read_only(rs::view(all)), 0, 1); }
template <class All> RS_FN auto split_last(All all) { return rs::split_off(rs::read_only(rs::view(all)), rs::len(all) - 1, 0); }

template <class All> RS_FN auto as_slice(All all) { return rs::read_only(rs::view(all)); }
template <class Array, class T> RS_FN Array* as_array(slice<T> all) { return (Array*)all.data; }
template <class Array, class Vector> RS_FN Array* components(Vector* vector) { return (Array*)vector; }
template <class Array, class Vector> RS_FN const Array* components(const Vector* vector) { return (const Array*)vector; }
template <class All> RS_FN auto as_flattened_mut(All whole) {
    const auto all = rs::view(whole);
    typedef decltype(rs::view(*all.data)) Flat;
    return Flat((decltype(Flat::data))all.data, all.length * all.data->length);
}
template <class All> RS_FN auto as_flattened(All all) { return rs::read_only(rs::as_flattened_mut(all)); }

template <class All> RS_FN auto split_at_mut(All all, usize middle, site here) {
    const auto head = rs::part(all, range_to<usize>{middle}, here);
    typedef decltype(rs::view(all)) Part;
    return tuple<Part, Part>{head, rs::pick(rs::view(all), range_from<usize>{middle})};
}
template <class All> RS_FN auto split_at(All all, usize middle, site here) {
    return rs::split_at_mut(rs::read_only(rs::view(all)), middle, here);
}

template <class All> RS_FN unit swap(All all, usize a, usize b, site here) {
    auto& left = rs::at(rs::view(all), a, here);
    return rs::exchange(&left, &rs::at(rs::view(all), b, here));
}

template <class All> RS_FN unit reverse(All whole) {
    const auto all = rs::view(whole);
    for (usize i = 0; i < all.length / 2; i++) rs::exchange(all.data + i, all.data + (all.length - 1 - i));
    return {};
}

template <class All> RS_FN unit turn_left(All all, usize count, site here) {
    const auto parts = rs::split_at_mut(all, count, here);
    return rs::reverse(parts._0), rs::reverse(parts._1), rs::reverse(all);
}
template <class All> RS_FN unit turn_right(All all, usize count, site here) {
    check(count <= rs::len(all), here, hipkern::fault_argument);
    return rs::turn_left(all, rs::len(all) - count, here);
}

template <class All, class T> RS_FN unit fill(All all, T value) {
    for (usize i = 0; i < rs::len(all); i++) rs::view(all).data[i] = value;
    return {};
}

template <class To, class From> RS_FN unit copy_from_slice(To to, From from, site here) {
    check(rs::len(to) == rs::len(from), here, hipkern::fault_argument);
    for (usize i = 0; i < rs::len(to); i++) rs::view(to).data[i] = rs::view(from).data[i];
    return {};
}

// An index that was worked out in 32 bits. NVRTC would do that in 64 instead, and mask the result.
RS_FN usize widened(u32 index) {
#if defined(HIPKERN_NVIDIA)
    asm("" : "+r"(index));
#endif
    return index;
}

}  // namespace rs

#endif
