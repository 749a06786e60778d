// Cooperative groups. hipRTC has its own from 5.7 on, to which we add reductions and scans.
#if !defined(HIPKERN_PARTS_GROUPS_H) && !defined(HIPKERN_NO_GROUPS)
#define HIPKERN_PARTS_GROUPS_H

#if defined(HIPKERN_NVIDIA) && defined(HIPKERN_SDK_HEADERS)
#include <cooperative_groups.h>
#else
#if defined(HIPKERN_HALVED_WAVE)
// The shuffles of hipRTC's own cannot reach the other half. Under another name, ours are the only ones.
#define cooperative_groups hipkern_cooperative_groups
#include <hipkern/groups/tiles.h>
#elif !defined(HIP_INCLUDE_HIP_AMD_DETAIL_HIP_COOPERATIVE_GROUPS_H)
#include <hipkern/groups/tiles.h>
#endif
#include <hipkern/groups/collectives.h>
#endif

#endif
