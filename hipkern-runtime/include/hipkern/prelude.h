// What every program may use without an #include, the same on all three devices.
//
// Only what is cheap to compile belongs here. The rest is in parts/, and `PARTS` in
// program/headers.rs says when each part is included. This file goes into a precompiled header, so
// it must not depend on a user's defines.
#ifndef HIPKERN_PRELUDE_H
#define HIPKERN_PRELUDE_H

#include <hipkern/base.h>
#include <hipkern/constants.h>
#include <hipkern/integers.h>
#include <hipkern/keywords.h>
#include <hipkern/support.h>

#if defined(HIPKERN_CPU)
#include <hipkern/cpu/libc.h>
#include <hipkern/cpu/math.h>
#include <hipkern/cpu/vectors.h>
#elif defined(HIPKERN_NVIDIA)
#include <hipkern/nvidia/vectors.h>
#endif

#include <hipkern/min_max.h>
#include <hipkern/promoted_math.h>

#endif
