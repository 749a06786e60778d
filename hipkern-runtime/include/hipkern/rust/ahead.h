// Checks an index once, ahead of a loop, where it is a linear function of the loop's counter.
//
// A check inside a loop is a way out of it. Compilers then neither unroll the loop nor start its
// loads together, which made a plain matrix product three times slower.
//
// The macro writes the index again in terms of `fixed` and `counter`. It knows no types, so the
// overloads here decide: anything but `usize` arithmetic gives `unknown`, and keeps its check.
#ifndef HIPKERN_RUST_AHEAD_H
#define HIPKERN_RUST_AHEAD_H

#include <hipkern/rust/iterators.h>

namespace rs {

struct unknown {};
// What no iteration changes.
struct level { usize value; };
// `offset + slope * counter`, wrapping.
struct line { usize offset, slope; };

RS_FN line counter() { return {0, 1}; }

template <class T> RS_FN unknown fixed(const T&) { return {}; }
RS_FN level fixed(usize value) { return {value}; }

// `value as usize`.
template <class T> RS_FN unknown widened(const T&) { return {}; }
#define RS_WIDENED(T) RS_FN level widened(T value) { return {usize(value)}; }
RS_WIDENED(u8) RS_WIDENED(u16) RS_WIDENED(u32) RS_WIDENED(i8) RS_WIDENED(i16) RS_WIDENED(i32) RS_WIDENED(usize)
#undef RS_WIDENED

// A field of `whole`. Behind a reference, another thread could change it.
template <class T, class Field> RS_FN Field field_of(const T&, Field field) { return field; }
template <class T, class Field> RS_FN unknown field_of(T*, Field) { return {}; }

template <class A, class B> RS_FN unknown plus(A, B) { return {}; }
RS_FN level plus(level a, level b) { return {a.value + b.value}; }
RS_FN line plus(line a, level b) { return {a.offset + b.value, a.slope}; }
RS_FN line plus(level a, line b) { return rs::plus(b, a); }
RS_FN line plus(line a, line b) { return {a.offset + b.offset, a.slope + b.slope}; }

template <class A, class B> RS_FN unknown times(A, B) { return {}; }
RS_FN level times(level a, level b) { return {a.value * b.value}; }
RS_FN line times(line a, level b) { return {a.offset * b.value, a.slope * b.value}; }
RS_FN line times(level a, line b) { return rs::times(b, a); }

template <class A, class B> RS_FN auto minus(A a, B b) { return rs::plus(a, rs::times(b, level{usize(-1)})); }

// Whether an iterator's items are integers that only rise, or only fall.
template <class I> struct is_monotonic { static constexpr bool value = false; };
template <class T> struct is_monotonic<range<T>> { static constexpr bool value = true; };
template <class T> struct is_monotonic<range_inclusive<T>> : is_monotonic<range<T>> {};
template <> struct is_monotonic<strided> : is_monotonic<range<usize>> {};
template <class I> struct is_monotonic<reversed<I>> : is_monotonic<I> {};
template <class I> struct is_monotonic<stepped<I>> : is_monotonic<I> {};

// The last item, or one beyond it where that saves a division.
template <class I> RS_FN auto farthest(const I& it) { return rs::nth(it, rs::reach(it)); }
RS_FN usize farthest(const strided& it) { return it.end - 1; }

// What `at` needs to leave out its check.
struct is_inside {};

template <class T, class Index, class I> RS_FN unknown check_ahead(slice<T>, Index, const I&, site) { return {}; }
template <class T, class I> RS_FN auto check_ahead(slice<T> all, line index, I it, site here) {
    if constexpr (is_monotonic<I>::value) {
        if (rs::more(it)) {
            const auto a = rs::item(it), b = rs::farthest(it);
            // With so few and so short steps, an index cannot wrap all the way round between its ends.
            const bool is_short = (rs::distance(rs::min(a, b), rs::max(a, b)) | (index.slope + (1u << 31))) >> 32 == 0;
            const usize first = index.offset + index.slope * usize(a), last = index.offset + index.slope * usize(b);
            if (__builtin_expect(!(is_short & (first < all.length) & (last < all.length)), 0)) {
                RS_UNROLL_BY(1)
                for (; rs::more(it); rs::advance(it)) rs::at(all, index.offset + index.slope * usize(rs::item(it)), here);
            }
        }
        return is_inside{};
    } else {
        return unknown{};
    }
}

template <class T> RS_FN T& at(slice<T> all, usize index, site, is_inside) { return all.data[index]; }
template <class T> RS_FN T& at(slice<T> all, usize index, site here, unknown) { return rs::at(all, index, here); }

}  // namespace rs

#endif
