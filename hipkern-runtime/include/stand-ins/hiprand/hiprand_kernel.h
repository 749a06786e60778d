extern "C++" {
#ifndef HIPKERN_RAND_FOR_HIP
#define HIPKERN_RAND_FOR_HIP
#define HIPKERN_RAND(rest) hiprand##rest
#include <hipkern/random/names.h>
#endif
}
