// The part of Thrust that is another name for the standard library's.
#ifndef HIPKERN_STD_THRUST_H
#define HIPKERN_STD_THRUST_H

#include <hipkern/parts/std.h>
#include <hipkern/std/tuple.h>

namespace thrust {
using namespace hipkern::extremes;
using namespace hipkern::standard;
}  // namespace thrust

#endif
