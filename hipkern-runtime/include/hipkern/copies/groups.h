// `memcpy_async` of cooperative groups. Each thread copies its share at once, so waiting is only meeting.
#ifndef HIPKERN_COPIES_GROUPS_H
#define HIPKERN_COPIES_GROUPS_H

#include <hipkern/copies/sizes.h>
#include <hipkern/parts/groups.h>

namespace cooperative_groups {

template <class Group, class Size>
HIPKERN_FUNCTION void memcpy_async(const Group& group, void* to, const void* from, Size bytes) {
    hipkern::copies::copy(to, from, bytes, group.thread_rank(), group.size());
}

template <class Group> HIPKERN_FUNCTION void wait(const Group& group, hipkern::wave::place at = HIPKERN_HERE) {
    group.sync(at);
}

template <unsigned Pending, class Group>
HIPKERN_FUNCTION void wait_prior(const Group& group, hipkern::wave::place at = HIPKERN_HERE) {
    group.sync(at);
}

}  // namespace cooperative_groups

#endif
