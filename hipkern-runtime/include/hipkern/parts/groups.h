// Cooperative groups.
#if !defined(HIPKERN_PARTS_GROUPS_H) && !defined(HIPKERN_NO_GROUPS)
#define HIPKERN_PARTS_GROUPS_H

#if defined(HIPKERN_NVIDIA) && defined(HIPKERN_SDK_HEADERS)
#include <cooperative_groups.h>
#else
#if defined(HIPKERN_AMD)
// hipRTC has its own from 5.7 on. Their votes trap once a member has returned, and on RDNA their shuffles
// cannot reach the other half of a wave of 64. Under another name, ours are the only ones.
#define cooperative_groups hipkern_cooperative_groups
#endif
#include <hipkern/groups/collectives.h>
#endif

#endif
