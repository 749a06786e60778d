// The SDK's <hip/hip_runtime.h> brings in much of the standard library, and files rely on that.
#ifndef HIPKERN_PARTS_STD_H
#define HIPKERN_PARTS_STD_H

#include <hipkern/std/cmath.h>
#include <hipkern/std/functional.h>
#include <hipkern/std/limits.h>
#include <hipkern/std/queries.h>
#include <hipkern/std/utility.h>

#endif
