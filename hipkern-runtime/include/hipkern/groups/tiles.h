// The cooperative groups inside a wave.
#ifndef HIPKERN_GROUPS_TILES_H
#define HIPKERN_GROUPS_TILES_H

#include <hipkern/groups/block_and_grid.h>

namespace hipkern {
namespace wave {

HIPKERN_FALLBACK unsigned count(lane_bits mask) {
#if defined(HIPKERN_NVIDIA)
    return __popcll(mask);
#else
    return __builtin_popcountll(mask);
#endif
}

// The lanes of `mask`, taken as they are even if they make a full 32-bit mask.
HIPKERN_FALLBACK lanes exactly(lane_bits mask, unsigned line) {
    lanes who(0, line);
    who.mask = mask;
    return who;
}

// The caller's run of `size` lanes.
HIPKERN_FALLBACK lane_bits tile(unsigned size) { return ~0ull >> (64 - size) << (lane() & ~(size - 1)); }

}  // namespace wave
}  // namespace hipkern

namespace cooperative_groups {

#define HIPKERN_LINE unsigned line = HIPKERN_CALLER

// `Size` neighbouring threads of a wave.
template <unsigned Size, class Parent = void> class thread_block_tile {
    static_assert(Size && Size <= HIPKERN_WAVE_SIZE && !(Size & (Size - 1)),
                  "a tile's size must be a power of two, and at most the wave size");
    unsigned place, places;
    static HIPKERN_INLINE hipkern::wave::lanes who(unsigned line) {
        return hipkern::wave::exactly(hipkern::wave::tile(Size), line);
    }
    static HIPKERN_INLINE unsigned first() { return hipkern::wave::lane() - thread_rank(); }

public:
    HIPKERN_INLINE thread_block_tile(unsigned place, unsigned places) : place(place), places(places) {}
    template <class Other>
    HIPKERN_INLINE thread_block_tile(const thread_block_tile<Size, Other>& other)
        : place(other.meta_group_rank()), places(other.meta_group_size()) {}

    static HIPKERN_INLINE constexpr unsigned size() { return Size; }
    static HIPKERN_INLINE constexpr unsigned num_threads() { return Size; }
    static HIPKERN_INLINE unsigned thread_rank() { return hipkern::wave::lane() % Size; }
    HIPKERN_INLINE unsigned meta_group_rank() const { return place; }
    HIPKERN_INLINE unsigned meta_group_size() const { return places; }
    static HIPKERN_INLINE void sync(HIPKERN_LINE) { hipkern::wave::sync(who(line)); }

#define HIPKERN_SHUFFLE(name, kind)                                                                  \
    template <class Type>                                                                            \
    HIPKERN_INLINE hipkern::wave::value_of<Type> name(Type value, int operand, HIPKERN_LINE) const { \
        return hipkern::wave::shuffle<hipkern::wave::value_of<Type>>(                                \
            hipkern::wave::kind, who(line), value, operand, Size);                                   \
    }
    HIPKERN_SHUFFLE(shfl, from_lane)
    HIPKERN_SHUFFLE(shfl_up, from_below)
    HIPKERN_SHUFFLE(shfl_down, from_above)
    HIPKERN_SHUFFLE(shfl_xor, from_xor)
#undef HIPKERN_SHUFFLE

    HIPKERN_INLINE unsigned long long ballot(int vote, HIPKERN_LINE) const {
        return hipkern::wave::ballot(who(line), vote) >> first();
    }
    HIPKERN_INLINE int any(int vote, HIPKERN_LINE) const { return ballot(vote, line) != 0; }
    HIPKERN_INLINE int all(int vote, HIPKERN_LINE) const { return ballot(!vote, line) == 0; }
    template <class Type> HIPKERN_INLINE unsigned long long match_any(Type value, HIPKERN_LINE) const {
        return hipkern::wave::match(who(line), value) >> first();
    }
};

// Any lanes of one wave.
class coalesced_group {
    hipkern::wave::lane_bits members;

public:
    HIPKERN_INLINE explicit coalesced_group(hipkern::wave::lane_bits members) : members(members) {}

    HIPKERN_INLINE unsigned size() const { return hipkern::wave::count(members); }
    HIPKERN_INLINE unsigned num_threads() const { return size(); }
    HIPKERN_INLINE unsigned thread_rank() const {
        return hipkern::wave::count(members & ((1ull << hipkern::wave::lane()) - 1));
    }
    HIPKERN_INLINE void sync(HIPKERN_LINE) const { hipkern::wave::sync(hipkern::wave::exactly(members, line)); }

    template <class Type> HIPKERN_INLINE Type shfl(Type value, unsigned rank, HIPKERN_LINE) const {
        hipkern::wave::lane_bits left = members;
        for (rank %= size(); rank; rank--) left &= left - 1;
        return hipkern::wave::shuffle(hipkern::wave::from_lane, hipkern::wave::exactly(members, line), value,
                                      hipkern::wave::lowest(left), HIPKERN_WAVE_SIZE);
    }
    template <class Type> HIPKERN_INLINE Type shfl_up(Type value, unsigned step, HIPKERN_LINE) const {
        return shfl(value, thread_rank() - (step <= thread_rank() ? step : 0), line);
    }
    template <class Type> HIPKERN_INLINE Type shfl_down(Type value, unsigned step, HIPKERN_LINE) const {
        return shfl(value, thread_rank() + (step < size() - thread_rank() ? step : 0), line);
    }
    HIPKERN_INLINE int any(int vote, HIPKERN_LINE) const {
        return hipkern::wave::ballot(hipkern::wave::exactly(members, line), vote) != 0;
    }
    HIPKERN_INLINE int all(int vote, HIPKERN_LINE) const { return !any(!vote, line); }
};

// The block, or a tile whose size is known only at run time.
class thread_group {
    unsigned tile;

public:
    HIPKERN_INLINE explicit thread_group(unsigned tile) : tile(tile) {}
    HIPKERN_INLINE thread_group(thread_block) : tile(0) {}
    template <unsigned Size, class Parent>
    HIPKERN_INLINE thread_group(const thread_block_tile<Size, Parent>&) : tile(Size) {}

    HIPKERN_INLINE unsigned size() const { return tile ? tile : thread_block::size(); }
    HIPKERN_INLINE unsigned num_threads() const { return size(); }
    HIPKERN_INLINE unsigned thread_rank() const { return thread_block::thread_rank() % size(); }
    HIPKERN_INLINE void sync(HIPKERN_LINE) const {
        if (tile) hipkern::wave::sync(hipkern::wave::exactly(hipkern::wave::tile(tile), line));
        else thread_block::sync(line);
    }
};

template <unsigned Size, class Parent>
HIPKERN_INLINE thread_block_tile<Size, Parent> tiled_partition(const Parent& parent) {
    return {parent.thread_rank() / Size, (parent.size() + Size - 1) / Size};
}
HIPKERN_INLINE thread_group tiled_partition(const thread_group&, unsigned size) { return thread_group(size); }
HIPKERN_INLINE thread_block_tile<1> this_thread() { return {thread_block::thread_rank(), thread_block::size()}; }
HIPKERN_INLINE coalesced_group coalesced_threads(HIPKERN_LINE) {
    return coalesced_group(hipkern::wave::ballot({0, line}, true));
}

#undef HIPKERN_LINE

}  // namespace cooperative_groups

#endif
