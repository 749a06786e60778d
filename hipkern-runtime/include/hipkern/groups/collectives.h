// Reductions and scans over a tile or a coalesced group, be it hipRTC's or ours.
#ifndef HIPKERN_GROUPS_COLLECTIVES_H
#define HIPKERN_GROUPS_COLLECTIVES_H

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

template <class Group, class Type, class Combine = plus<Type>>
HIPKERN_INLINE Type inclusive_scan(const Group& group, Type value, Combine combine = {}) {
    for (unsigned step = 1; step < group.size(); step *= 2) {
        const Type below = group.shfl_up(value, step);
        if (group.thread_rank() >= step) value = combine(below, value);
    }
    return value;
}

template <class Group, class Type, class Combine = plus<Type>>
HIPKERN_INLINE Type exclusive_scan(const Group& group, Type value, Combine combine = {}) {
    const Type below = group.shfl_up(collectives::inclusive_scan(group, value, combine), 1);
    return group.thread_rank() ? below : Type();
}

template <class Group, class Type, class Combine>
HIPKERN_INLINE Type reduce(const Group& group, Type value, Combine combine) {
    return group.shfl(collectives::inclusive_scan(group, value, combine), group.size() - 1);
}

}  // namespace collectives
}  // namespace hipkern

// A name that the namespace itself has hides ours.
namespace cooperative_groups {
using namespace hipkern::collectives;
}

#endif
