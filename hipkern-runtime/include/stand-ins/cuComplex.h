extern "C++" {
#ifndef HIPKERN_CU_COMPLEX_H
#define HIPKERN_CU_COMPLEX_H
#define HIPKERN_NAMED(before, after) before##cu##after
#include <hipkern/complex.h>
#endif
}
