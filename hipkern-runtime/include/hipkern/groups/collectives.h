// Reductions and scans over a tile or a coalesced group. They count the members that have not returned.
#ifndef HIPKERN_GROUPS_COLLECTIVES_H
#define HIPKERN_GROUPS_COLLECTIVES_H

#include <hipkern/groups/tiles.h>

namespace hipkern {
namespace collectives {

#define HIPKERN_COMBINE(name, result) \
    template <class Type> struct name { HIPKERN_INLINE Type operator()(Type a, Type b) const { return result; } };
HIPKERN_COMBINE(plus, a + b)
HIPKERN_COMBINE(less, b < a ? b : a)
HIPKERN_COMBINE(greater, a < b ? b : a)
HIPKERN_COMBINE(bit_and, a & b)
HIPKERN_COMBINE(bit_or, a | b)
HIPKERN_COMBINE(bit_xor, a ^ b)
#undef HIPKERN_COMBINE

template <class Group> HIPKERN_INLINE wave::lane_bits hipkern_live(const Group& group) {
    return wave::ballot(group.hipkern_lanes(), true);
}

template <class Group, class Type, class Combine = plus<Type>>
HIPKERN_INLINE Type inclusive_scan(const Group& group, Type value, Combine combine = {}) {
    return wave::scan<Group::hipkern_width>(hipkern_live(group), value, combine);
}

template <class Group, class Type, class Combine = plus<Type>>
HIPKERN_INLINE Type exclusive_scan(const Group& group, Type value, Combine combine = {}) {
    const wave::lane_bits live = hipkern_live(group), below = wave::below(live);
    value = wave::scan<Group::hipkern_width>(live, value, combine);
    value = wave::shuffle(wave::from_lane, group.hipkern_lanes(), value, below ? wave::highest(below) : wave::lane(),
                          HIPKERN_WAVE_SIZE);
    return below ? value : Type();
}

template <class Group, class Type, class Combine>
HIPKERN_INLINE Type reduce(const Group& group, Type value, Combine combine) {
    return wave::reduce<Group::hipkern_width>(hipkern_live(group), value, combine);
}

}  // namespace collectives
}  // namespace hipkern

// A name that the namespace itself has hides ours.
namespace cooperative_groups {
using namespace hipkern::collectives;
}

#endif
