extern "C++" {
#ifndef HIP_INCLUDE_HIP_AMD_DETAIL_HIP_COMPLEX_H
#define HIP_INCLUDE_HIP_AMD_DETAIL_HIP_COMPLEX_H
#define HIPKERN_NAMED(before, after) before##hip##after
#include <hipkern/complex.h>
#endif
}
