// Cooperative groups. hipRTC has its own from 5.7 on, to which we add reductions and scans.
#if !defined(HIPKERN_PARTS_GROUPS_H) && !defined(HIPKERN_NO_GROUPS)
#define HIPKERN_PARTS_GROUPS_H

#if defined(HIPKERN_NVIDIA) && defined(HIPKERN_SDK_HEADERS)
#include <cooperative_groups.h>
#else
#if !defined(HIP_INCLUDE_HIP_AMD_DETAIL_HIP_COOPERATIVE_GROUPS_H)
#include <hipkern/groups/tiles.h>
#endif
#include <hipkern/groups/collectives.h>
#endif

#endif
