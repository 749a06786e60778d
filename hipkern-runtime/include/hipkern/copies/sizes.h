// The size of an asynchronous copy, which may promise an alignment. Each such copy is made at once.
#ifndef HIPKERN_COPIES_SIZES_H
#define HIPKERN_COPIES_SIZES_H

namespace cuda {

template <hipkern::usize Alignment> struct aligned_size_t {
    static constexpr hipkern::usize align = Alignment;
    hipkern::usize value;

    HIPKERN_FUNCTION explicit constexpr aligned_size_t(hipkern::usize bytes) : value(bytes) {}
    HIPKERN_FUNCTION constexpr operator hipkern::usize() const { return value; }
};

}  // namespace cuda

namespace hipkern {
namespace copies {

template <class Size> struct alignment_of { static constexpr usize value = 1; };
template <usize Alignment> struct alignment_of<cuda::aligned_size_t<Alignment>> {
    static constexpr usize value = Alignment < 16 ? Alignment : 16;
};

// Copies the share of the thread `rank` among `threads`.
template <class Size> HIPKERN_FUNCTION void copy(void* to, const void* from, Size bytes, usize rank, usize threads) {
    constexpr usize step = alignment_of<Size>::value;
    for (usize at = rank * step; at < (usize)bytes; at += threads * step) {
        const void* piece = __builtin_assume_aligned((const char*)from + at, step);
        copy_bytes(__builtin_assume_aligned((char*)to + at, step), piece, step);
    }
}

}  // namespace copies
}  // namespace hipkern

#endif
