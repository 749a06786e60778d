// Checks an index once, ahead of a loop, where it is a linear function of the loop's counter.
//
// A check inside a loop is a way out of it. Compilers then neither unroll the loop nor start its
// loads together, which made a plain matrix product three times slower.
// rewrite/ahead.rs finds such indices.
#ifndef HIPKERN_RUST_AHEAD_H
#define HIPKERN_RUST_AHEAD_H

#include <hipkern/rust/iterators.h>

namespace rs {

// The last item, or one beyond it where that saves a division.
template <class I> RS_FN auto farthest(const I& it) { return rs::nth(it, rs::reach(it)); }
RS_FN usize farthest(const strided& it) { return it.end - 1; }

// Checks `offset + slope * item`, wrapping, for each item of `it`. Those only rise, or only fall.
template <class T, class I> RS_FN unit check_ahead(slice<T> all, usize offset, usize slope, I it, site here) {
    if (!rs::more(it)) return {};
    const auto a = rs::item(it), b = rs::farthest(it);
    // With so few and so short steps, an index cannot wrap all the way round between its ends.
    const bool is_short = (rs::distance(rs::min(a, b), rs::max(a, b)) | (slope + (1u << 31))) >> 32 == 0;
    const bool is_direct = (offset == 0) & (slope == 1);
    const usize first = offset + slope * usize(a), last = offset + slope * usize(b);
    if (__builtin_expect(!((is_direct | is_short) & (first < all.length) & (last < all.length)), 0)) {
        RS_UNROLL_BY(1)
        for (; rs::more(it); rs::advance(it)) rs::at(all, offset + slope * usize(rs::item(it)), here);
    }
    return {};
}

}  // namespace rs

#endif
