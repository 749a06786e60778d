// The cooperative groups inside a wave. A member that has returned keeps its rank, and takes no part.
#ifndef HIPKERN_GROUPS_TILES_H
#define HIPKERN_GROUPS_TILES_H

#include <hipkern/groups/block_and_grid.h>

namespace hipkern {
namespace wave {

// The lanes of `mask` but for its `skipped` lowest.
HIPKERN_FALLBACK lane_bits without_lowest(lane_bits mask, unsigned skipped) {
    if (mask == every_lane) return skipped < HIPKERN_WAVE_SIZE ? mask >> skipped << skipped & every_lane : 0;
    for (; skipped && mask; skipped--) mask &= mask - 1;
    return mask;
}

// What tiles and coalesced groups share. `Group` has `members()`, and `by_rank` to renumber a mask of them.
template <class Group> class lane_group {
    unsigned rank_in_parent, groups_in_parent;
    HIPKERN_INLINE const Group& self() const { return static_cast<const Group&>(*this); }

public:
    HIPKERN_INLINE lane_group(unsigned rank, unsigned groups) : rank_in_parent(rank), groups_in_parent(groups) {}

    HIPKERN_INLINE lanes hipkern_lanes() const { return exactly(self().members()); }
    HIPKERN_INLINE unsigned meta_group_rank() const { return rank_in_parent; }
    HIPKERN_INLINE unsigned meta_group_size() const { return groups_in_parent; }
    HIPKERN_INLINE bool is_valid() const { return true; }
    HIPKERN_INLINE void sync(place = HIPKERN_HERE) const { wave::sync(hipkern_lanes()); }

    HIPKERN_INLINE unsigned long long ballot(int vote) const { return self().by_rank(wave::ballot(hipkern_lanes(), vote)); }
    HIPKERN_INLINE int any(int vote) const { return wave::ballot(hipkern_lanes(), vote) != 0; }
    HIPKERN_INLINE int all(int vote) const { return !any(!vote); }
    template <class Type> HIPKERN_INLINE unsigned long long match_any(Type value) const {
        return self().by_rank(match<value_of<Type>>(hipkern_lanes(), value));
    }
    template <class Type> HIPKERN_INLINE unsigned long long match_all(Type value, int& equal) const {
        const lane_bits alike = match<value_of<Type>>(hipkern_lanes(), value);
        equal = alike == wave::ballot(hipkern_lanes(), true);
        return equal ? self().by_rank(alike) : 0;
    }
};

}  // namespace wave
}  // namespace hipkern

namespace cooperative_groups {

// `Size` neighbouring threads of a wave.
template <unsigned Size, class Parent = void>
class thread_block_tile : public hipkern::wave::lane_group<thread_block_tile<Size, Parent>> {
    static_assert(Size && Size <= HIPKERN_WAVE_SIZE && !(Size & (Size - 1)),
                  "a tile's size must be a power of two, and at most the wave size");
    typedef hipkern::wave::lane_group<thread_block_tile> base;
    friend base;
    static HIPKERN_INLINE hipkern::wave::lane_bits members() { return hipkern::wave::tile(Size); }
    static HIPKERN_INLINE unsigned long long by_rank(hipkern::wave::lane_bits mask) {
        return mask >> (hipkern::wave::lane() - thread_rank());
    }

public:
    static constexpr unsigned hipkern_width = Size;

    HIPKERN_INLINE thread_block_tile(unsigned rank, unsigned tiles) : base(rank, tiles) {}
    template <class Other>
    HIPKERN_INLINE thread_block_tile(const thread_block_tile<Size, Other>& other)
        : base(other.meta_group_rank(), other.meta_group_size()) {}

    static HIPKERN_INLINE constexpr unsigned size() { return Size; }
    static HIPKERN_INLINE constexpr unsigned num_threads() { return Size; }
    static HIPKERN_INLINE unsigned thread_rank() { return hipkern::wave::lane() % Size; }

#define HIPKERN_SHUFFLE(name, kind)                                                                          \
    template <class Type> HIPKERN_INLINE hipkern::wave::value_of<Type> name(Type value, int operand) const { \
        return hipkern::wave::shuffle<hipkern::wave::value_of<Type>>(                                        \
            hipkern::wave::kind, this->hipkern_lanes(), value, operand, Size);                               \
    }
    HIPKERN_SHUFFLE(shfl, from_lane)
    HIPKERN_SHUFFLE(shfl_up, from_below)
    HIPKERN_SHUFFLE(shfl_down, from_above)
    HIPKERN_SHUFFLE(shfl_xor, from_xor)
#undef HIPKERN_SHUFFLE
};

// Any lanes of one wave.
class coalesced_group : public hipkern::wave::lane_group<coalesced_group> {
    typedef hipkern::wave::lane_bits lane_bits;
    friend lane_group;
    lane_bits mask;
    HIPKERN_INLINE lane_bits members() const { return mask; }
    HIPKERN_INLINE unsigned long long by_rank(lane_bits some) const {
        if (mask == hipkern::wave::every_lane) return some;
        unsigned long long ranks = 0;
        for (; some; some &= some - 1) ranks |= 1ull << hipkern::wave::count(mask & ~some & (some - 1));
        return ranks;
    }

public:
    static constexpr unsigned hipkern_width = HIPKERN_WAVE_SIZE;

    HIPKERN_INLINE explicit coalesced_group(lane_bits mask, unsigned rank = 0, unsigned groups = 1)
        : lane_group(rank, groups), mask(mask) {}

    HIPKERN_INLINE unsigned size() const { return hipkern::wave::count(mask); }
    HIPKERN_INLINE unsigned num_threads() const { return size(); }
    HIPKERN_INLINE unsigned thread_rank() const { return hipkern::wave::count(hipkern::wave::below(mask)); }

    template <class Type> HIPKERN_INLINE hipkern::wave::value_of<Type> shfl(Type value, unsigned rank) const {
        const int source = hipkern::wave::lowest(hipkern::wave::without_lowest(mask, rank < size() ? rank : rank % size()));
        return hipkern::wave::shuffle<hipkern::wave::value_of<Type>>(hipkern::wave::from_lane, hipkern_lanes(), value,
                                                                     source, HIPKERN_WAVE_SIZE);
    }
    template <class Type> HIPKERN_INLINE auto shfl_up(Type value, unsigned step) const {
        return shfl(value, thread_rank() - (step <= thread_rank() ? step : 0));
    }
    template <class Type> HIPKERN_INLINE auto shfl_down(Type value, unsigned step) const {
        return shfl(value, thread_rank() + (step < size() - thread_rank() ? step : 0));
    }
};

// Any group, whose kind is known only at run time.
class thread_group {
    enum { of_lanes, of_block, of_grid } kind;
    coalesced_group lanes;

public:
    HIPKERN_INLINE thread_group(thread_block) : kind(of_block), lanes(0) {}
    HIPKERN_INLINE thread_group(grid_group) : kind(of_grid), lanes(0) {}
    template <class Group>
    HIPKERN_INLINE thread_group(const hipkern::wave::lane_group<Group>& group)
        : kind(of_lanes), lanes(group.hipkern_lanes().mask) {}

    HIPKERN_INLINE unsigned size() const {
        return kind == of_lanes ? lanes.size() : kind == of_block ? thread_block::size() : (unsigned)grid_group::size();
    }
    HIPKERN_INLINE unsigned num_threads() const { return size(); }
    HIPKERN_INLINE unsigned thread_rank() const {
        return kind == of_lanes   ? lanes.thread_rank()
               : kind == of_block ? thread_block::thread_rank()
                                  : (unsigned)grid_group::thread_rank();
    }
    HIPKERN_INLINE bool is_valid() const { return kind != of_grid || grid_group::is_valid(); }
    HIPKERN_INLINE void sync(hipkern::wave::place at = HIPKERN_HERE) const {
        if (kind == of_lanes) lanes.sync();
        else if (kind == of_block) thread_block::sync(at);
        else grid_group::sync(at);
    }

    // The lanes of the caller's wave that are in it.
    HIPKERN_INLINE hipkern::wave::lanes hipkern_lanes() const {
        return kind == of_lanes ? lanes.hipkern_lanes() : hipkern::wave::exactly(hipkern::wave::every_lane);
    }
};

template <unsigned Size, class Parent>
HIPKERN_INLINE thread_block_tile<Size, Parent> tiled_partition(const Parent& parent) {
    return {parent.thread_rank() / Size, (parent.size() + Size - 1) / Size};
}

HIPKERN_INLINE coalesced_group tiled_partition(const coalesced_group& parent, unsigned size) {
    const unsigned rank = parent.thread_rank() / size;
    const auto rest = hipkern::wave::without_lowest(parent.hipkern_lanes().mask, rank * size);
    return coalesced_group(rest & ~hipkern::wave::without_lowest(rest, size), rank, (parent.size() + size - 1) / size);
}

HIPKERN_INLINE thread_group tiled_partition(const thread_group& parent, unsigned size) {
    const auto mask = parent.hipkern_lanes().mask;
    return mask == hipkern::wave::every_lane ? coalesced_group(hipkern::wave::tile(size))
                                             : tiled_partition(coalesced_group(mask), size);
}

template <class Group> HIPKERN_INLINE coalesced_group binary_partition(const Group& parent, bool side) {
    const auto yes = hipkern::wave::ballot(parent.hipkern_lanes(), side);
    const auto no = hipkern::wave::ballot(parent.hipkern_lanes(), !side);
    return coalesced_group(side ? yes : no, side, 2);
}

template <class Group, class Label> HIPKERN_INLINE coalesced_group labeled_partition(const Group& parent, Label label) {
    const auto alike = hipkern::wave::match<hipkern::wave::value_of<Label>>(parent.hipkern_lanes(), label);
    const auto firsts = hipkern::wave::ballot(parent.hipkern_lanes(), !hipkern::wave::below(alike));
    return coalesced_group(alike, hipkern::wave::count(firsts & ~alike & (alike - 1)), hipkern::wave::count(firsts));
}

HIPKERN_INLINE thread_block_tile<1> this_thread() { return {thread_block::thread_rank(), thread_block::size()}; }

HIPKERN_INLINE coalesced_group coalesced_threads(hipkern::wave::place at = HIPKERN_HERE) {
    return coalesced_group(hipkern::wave::ballot(hipkern::wave::active(at), true));
}

}  // namespace cooperative_groups

#endif
