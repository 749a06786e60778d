// What a `for` loop runs over.
//
// An iterator has `more`, `item` and `advance`. While it has more, `reach` is the position of its
// last item and `nth` the item at a position, which is how `rev` and `step_by` work on any of them.
#ifndef HIPKERN_RUST_ITERATORS_H
#define HIPKERN_RUST_ITERATORS_H

#include <hipkern/rust/integers.h>
#include <hipkern/rust/slices.h>

namespace rs {

template <class T> RS_FN u64 distance(T from, T to) { return rs::bits_of(rs::wrapping_sub(to, from)); }

template <class T> RS_FN bool more(const range<T>& it) { return it.start < it.end; }
template <class T> RS_FN T item(const range<T>& it) { return it.start; }
template <class T> RS_FN void advance(range<T>& it) { it.start++; }
template <class T> RS_FN u64 reach(const range<T>& it) { return rs::distance(it.start, it.end) - 1; }
template <class T> RS_FN T nth(const range<T>& it, u64 n) { return rs::wrapping_add(it.start, T(n)); }

template <class T> RS_FN bool more(const range_inclusive<T>& it) { return !it.done && it.start <= it.end; }
template <class T> RS_FN T item(const range_inclusive<T>& it) { return it.start; }
template <class T> RS_FN void advance(range_inclusive<T>& it) {
    it.done = it.start == it.end;
    it.start = rs::wrapping_add(it.start, T(1));
}
template <class T> RS_FN u64 reach(const range_inclusive<T>& it) { return rs::distance(it.start, it.end); }
template <class T> RS_FN T nth(const range_inclusive<T>& it, u64 n) { return rs::wrapping_add(it.start, T(n)); }

// The other iterators have these five as members.
template <class I> RS_FN bool more(const I& it) { return it.more(); }
template <class I> RS_FN auto item(const I& it) { return it.item(); }
template <class I> RS_FN void advance(I& it) { it.advance(); }
template <class I> RS_FN u64 reach(const I& it) { return it.reach(); }
template <class I> RS_FN auto nth(const I& it, u64 n) { return it.nth(n); }

template <class I> RS_FN u64 count(const I& it) { return rs::more(it) ? rs::reach(it) + 1 : 0; }
template <class I> RS_FN auto item_at(const I& it, usize n) {
    typedef option<decltype(rs::item(it))> Found;
    return rs::more(it) && n <= rs::reach(it) ? Found{true, rs::nth(it, n)} : Found{};
}
template <class I> RS_FN I rest(I it) { return rs::advance(it), it; }

// For rewrite/gathers.rs. AMD's compiler runs such a loop of C++ a round at a time, in fewer registers. A strip that reads
// many lines hides latency where threads are few. Where they fill a GPU it empties the cache, at up to 2.4 times the cost.
#if defined(HIPKERN_AMD)
RS_FN bool has_strips(bool) { return false; }
#else
RS_FN bool has_strips(bool reads_many_lines) {
    const u64 blocks = u64(gridDim.x) * gridDim.y * gridDim.z;
    return !reads_many_lines || blocks * (blockDim.x * blockDim.y * blockDim.z) <= 1 << 16;
}
#endif

// The head of a loop with no jumps. NVRTC would unroll it by four, and wait for each load of the rounds that are left.
// Here the last strip has predicates instead, so all its loads start together.
#if defined(HIPKERN_NVIDIA)
#define RS_IN_STRIPS(round, count)                                                                    \
    RS_UNROLL_BY(1)                                                                                   \
    for (u64 hipkern_first = 0, hipkern_end = count; hipkern_first < hipkern_end; hipkern_first += 8) \
        RS_UNROLL                                                                                     \
        for (u32 hipkern_own = 0; hipkern_own < 8; hipkern_own++)                                     \
            if (const u64 round = hipkern_first + hipkern_own; hipkern_own < rs::in_strip(hipkern_end - hipkern_first))
RS_FN u32 in_strip(u64 left) { return left < 8 ? left : 8; }
#else
#define RS_IN_STRIPS(round, count) for (u64 round = 0, hipkern_end = count; round < hipkern_end; round++)
#endif

// Counts through `Source::at`.
template <class Source> struct counted {
    Source source;
    usize next, end;

    RS_FN bool more() const { return next < end; }
    RS_FN auto item() const { return source.at(next); }
    RS_FN void advance() { next++; }
    RS_FN u64 reach() const { return end - next - 1; }
    RS_FN auto nth(u64 n) const { return source.at(next + n); }
};

template <class T> struct element_source {
    T* data;
    RS_FN T* at(usize index) const { return data + index; }
};
template <class T> struct chunk_source {
    T* data;
    usize size;
    RS_FN slice<T> at(usize index) const { return {data + index * size, size}; }
};
// The last piece may be shorter.
template <class T> struct piece_source {
    T* data;
    usize size, length;
    RS_FN slice<T> at(usize index) const { return {data + index * size, rs::min(size, length - index * size)}; }
};
template <class T> struct window_source {
    const T* data;
    usize size;
    RS_FN slice<const T> at(usize index) const { return {data + index, size}; }
};
template <class Array> struct value_source {
    Array all;
    RS_FN auto at(usize index) const { return all.items[index]; }
};
template <class T> using elements = counted<element_source<T>>;
template <class T> using elements_const = elements<const T>;
template <class Array> using values = counted<value_source<Array>>;
template <class T> using chunks = counted<chunk_source<T>>;
template <class T> using chunks_const = chunks<const T>;
template <class T> using pieces = counted<piece_source<T>>;
template <class T> using pieces_const = pieces<const T>;
template <class T> using overlaps = counted<window_source<T>>;

template <class I> struct reversed {
    I inner;
    u64 position;
    bool any;

    RS_FN bool more() const { return any; }
    RS_FN auto item() const { return rs::nth(inner, position); }
    RS_FN void advance() { any = position-- != 0; }
    RS_FN u64 reach() const { return position; }
    RS_FN auto nth(u64 n) const { return rs::nth(inner, position - n); }
};

// `left` counts the items after this one, so that no step overflows.
template <class I> struct stepped {
    I inner;
    u64 step, position, left;
    bool any;

    RS_FN bool more() const { return any; }
    RS_FN auto item() const { return rs::nth(inner, position); }
    RS_FN void advance() { any = left-- != 0, position += step; }
    RS_FN u64 reach() const { return left; }
    RS_FN auto nth(u64 n) const { return rs::nth(inner, position + n * step); }
};

template <class I> struct enumerated {
    I inner;
    usize count;
    typedef tuple<usize, decltype(rs::item(inner))> pair;

    RS_FN bool more() const { return rs::more(inner); }
    RS_FN pair item() const { return {count, rs::item(inner)}; }
    RS_FN void advance() { rs::advance(inner), count++; }
    RS_FN u64 reach() const { return rs::reach(inner); }
    RS_FN pair nth(u64 n) const { return {usize(count + n), rs::nth(inner, n)}; }
};

template <class A, class B> struct zipped {
    A a;
    B b;
    typedef tuple<decltype(rs::item(a)), decltype(rs::item(b))> pair;

    RS_FN bool more() const { return rs::more(a) && rs::more(b); }
    RS_FN pair item() const { return {rs::item(a), rs::item(b)}; }
    RS_FN void advance() { rs::advance(a), rs::advance(b); }
    RS_FN u64 reach() const { return rs::min(rs::reach(a), rs::reach(b)); }
    RS_FN pair nth(u64 n) const { return {rs::nth(a, n), rs::nth(b, n)}; }
};

template <class I> struct dereferenced {
    I inner;

    RS_FN bool more() const { return rs::more(inner); }
    RS_FN auto item() const { return *rs::item(inner); }
    RS_FN void advance() { rs::advance(inner); }
    RS_FN u64 reach() const { return rs::reach(inner); }
    RS_FN auto nth(u64 n) const { return *rs::nth(inner, n); }
};

struct strided {
    usize next, end, stride;

    RS_FN bool more() const { return next < end; }
    RS_FN usize item() const { return next; }
    RS_FN void advance() { next += stride; }
    RS_FN u64 reach() const { return (end - next - 1) / stride; }
    RS_FN usize nth(u64 n) const { return next + n * stride; }
};

template <class I> RS_FN I into_iter(I it) { return it; }
template <class T> RS_FN elements<T> into_iter(slice<T> all) { return {{all.data}, 0, all.length}; }
template <class All> RS_FN auto into_iter(All* all) { return rs::into_iter(rs::view(all)); }
template <class T, usize N> RS_FN values<array<T, N>> into_iter(array<T, N> all) { return {{all}, 0, N}; }

template <class All> RS_FN auto iter_mut(All all) { return rs::into_iter(rs::view(all)); }
template <class All> RS_FN auto iter(All all) { return rs::into_iter(rs::read_only(rs::view(all))); }

template <class T> RS_FN chunks<T> chunks_of(slice<T> all, usize size, site at) {
    check(size != 0, at, hipkern::fault_argument);
    return {{all.data, size}, 0, all.length / size};
}
template <class All> RS_FN auto chunks_exact_mut(All all, usize size, site at) {
    return rs::chunks_of(rs::view(all), size, at);
}
template <class All> RS_FN auto chunks_exact(All all, usize size, site at) {
    return rs::chunks_of(rs::read_only(rs::view(all)), size, at);
}

template <class T> RS_FN pieces<T> pieces_of(slice<T> all, usize size, site at) {
    check(size != 0, at, hipkern::fault_argument);
    return {{all.data, size, all.length}, 0, all.length / size + (all.length % size != 0)};
}
template <class All> RS_FN auto cut_mut(All all, usize size, site at) { return rs::pieces_of(rs::view(all), size, at); }
template <class All> RS_FN auto cut(All all, usize size, site at) { return rs::pieces_of(rs::as_slice(all), size, at); }

template <class T> RS_FN overlaps<T> windows_of(slice<const T> all, usize size, site at) {
    check(size != 0, at, hipkern::fault_argument);
    return {{all.data, size}, 0, all.length < size ? 0 : all.length - size + 1};
}
template <class All> RS_FN auto windows(All all, usize size, site at) { return rs::windows_of(rs::as_slice(all), size, at); }

template <class I> RS_FN reversed<I> rev(I it) { return {it, rs::reach(it), rs::more(it)}; }
template <class I> RS_FN stepped<I> step_by(I it, usize step, site at) {
    check(step != 0, at, hipkern::fault_argument);
    return {it, step, 0, rs::reach(it) / step, rs::more(it)};
}
template <class I> RS_FN stepped<I> skip(I it, usize count) {
    return {it, 1, count, rs::reach(it) - count, rs::more(it) && count <= rs::reach(it)};
}
template <class I> RS_FN stepped<I> take(I it, usize count) {
    return {it, 1, 0, rs::min(rs::reach(it), u64(count - 1)), rs::more(it) && count != 0};
}
template <class I> RS_FN enumerated<I> enumerate(I it) { return {it, 0}; }
template <class I> RS_FN dereferenced<I> copied(I it) { return {it}; }
template <class A, class B> RS_FN auto zip(A a, B b) { return zipped<A, decltype(rs::into_iter(b))>{a, rs::into_iter(b)}; }

}  // namespace rs

#endif
