extern "C++" {
#ifndef HIPKERN_RAND_FOR_CUDA
#define HIPKERN_RAND_FOR_CUDA
#define HIPKERN_RAND(rest) curand##rest
#include <hipkern/random/names.h>
#endif
}
